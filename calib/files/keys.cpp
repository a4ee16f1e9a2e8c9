#include "calib/files/keys.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>
#include <deque>

#include "core/base/text.hpp"
#include "core/rig_file/yaml.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {
namespace {

/// The most words that are kept of one key's value. A word is a token between blanks, usually a
/// number. No camera matrix or list of distortion coefficients is longer. Longer lists, such as the
/// chessboard corners that OpenCV's sample program saves, are cut off.
constexpr std::size_t most_words = 64;
/// This bounds the time and memory that a hostile file can take: each key has a copy of its words,
/// and tinyxml2 compares each attribute with all those before it.
constexpr std::size_t most_keys = 10'000;

[[noreturn]] void refuse_key_count(std::string_view origin) {
  throw Error(fmt::format("{} has more than the limit of {} keys or tags", origin, most_keys));
}

void add_words(std::string_view text, std::vector<std::string>& words) {
  constexpr std::string_view blanks = " \t\n\r\"";
  std::size_t start = text.find_first_not_of(blanks);
  while (start != std::string_view::npos && words.size() < most_words) {
    const std::size_t end = text.find_first_of(blanks, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(blanks, end);
  }
}

/// Appends the words of a YAML value, flattening nested lists. Of a map, such as a matrix of ROS or
/// OpenCV, only the entries `data` and `value` are used.
void add_words(const YAML::Node& node, std::vector<std::string>& words) {
  if (node.IsScalar()) add_words(node.Scalar(), words);
  for (const char* holder : {"data", "value"}) {
    if (node.IsMap() && node[holder]) add_words(node[holder], words);
  }
  if (!node.IsSequence()) return;
  for (const YAML::Node& item : node) add_words(item, words);
}

void add_words(const tinyxml2::XMLElement& element, std::vector<std::string>& words) {
  const tinyxml2::XMLElement* data = element.FirstChildElement("data");
  const tinyxml2::XMLElement& holder = data != nullptr ? *data : element;
  for (const auto* node = holder.FirstChild(); node != nullptr; node = node->NextSibling()) {
    if (node->ToText() != nullptr) add_words(node->Value(), words);
    // OpenCV calls the items of a list "_".
    if (node->ToElement() != nullptr && std::string_view(node->Value()) == "_") {
      add_words(*node->ToElement(), words);
    }
  }
}

/// JSON is parsed as YAML, but OpenCV and people put // comments into it. This turns them into
/// YAML's comments.
std::string with_yaml_comments(std::string text) {
  for (std::size_t at = 0; (at = text.find("//", at)) != std::string::npos; at += 2) {
    if (at == 0 || trim(text.substr(at - 1, 1)).empty()) text[at] = '#';
  }
  return text;
}

std::vector<KeyValue> yaml_keys(const std::string& text, std::string_view origin) {
  std::vector<KeyValue> keys;
  const YAML::Node root = parse_yaml(with_yaml_comments(text), origin);
  for (std::deque<std::pair<YAML::Node, std::string>> open{{root, ""}}; !open.empty();
       open.pop_front()) {
    const auto [node, parent] = open.front();
    for (const auto& entry : node) {
      if (!node.IsMap()) {
        open.emplace_back(entry, parent);
        continue;
      }
      if (keys.size() == most_keys) refuse_key_count(origin);
      keys.push_back({abridged(entry.first.Scalar()), {}, parent});
      open.emplace_back(entry.second, keys.back().key);
      add_words(entry.second, keys.back().words);
    }
  }
  return keys;
}

std::vector<KeyValue> xml_keys(const std::string& text, std::string_view origin) {
  const std::size_t tags_and_attributes =
      std::ranges::count(text, '<') + std::ranges::count(text, '=');
  if (tags_and_attributes > most_keys) refuse_key_count(origin);
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    throw Error(fmt::format("{}, line {}: the XML is damaged or cut off ({})", origin,
                            document.ErrorLineNum(), document.ErrorName()));
  }
  std::vector<KeyValue> keys;
  for (std::deque<const tinyxml2::XMLNode*> open{&document}; !open.empty(); open.pop_front()) {
    for (const auto* element = open.front()->FirstChildElement(); element != nullptr;
         element = element->NextSiblingElement()) {
      open.push_back(element);
      keys.push_back(
          {element->Name(), {}, open.front() == &document ? "" : abridged(open.front()->Value())});
      add_words(*element, keys.back().words);
    }
  }
  return keys;
}

/// Reads the ost.txt of ROS's calibrator. Under a "[section]", it has a key on one line and the
/// key's numbers on the following lines.
std::vector<KeyValue> ost_keys(std::string_view text, std::string_view origin) {
  std::vector<KeyValue> keys;
  std::string section;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '[') {
      section = abridged(line);
    } else if (line.find_first_of("+-.0123456789") != 0) {
      if (keys.size() == most_keys) refuse_key_count(origin);
      keys.push_back({std::string(line), {}, section});
    } else if (!keys.empty()) {
      add_words(line, keys.back().words);
    }
  }
  return keys;
}

}  // namespace

std::vector<KeyValue> keys_of(const std::string& text, std::string_view origin) {
  if (("\n" + text).find("\n[image]") != std::string::npos || trim(text).starts_with("# oST"))
    return ost_keys(text, origin);
  return trim(text).starts_with('<') ? xml_keys(text, origin) : yaml_keys(text, origin);
}

}  // namespace rangeline::calib
