#include <algorithm>
#include <charconv>
#include <map>

#include "core/base/text.hpp"
#include "core/rig_file/yaml.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

using Lines = std::span<const std::string_view>;

std::optional<double> as_number(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// yaml-cpp finds a key by walking the whole map.
std::map<std::string, YAML::Node> by_key(const YAML::Node& map) {
  std::map<std::string, YAML::Node> values;
  for (const auto& entry : map) values.emplace(YAML::Dump(entry.first), entry.second);
  return values;
}

/// A key may take 1,024 bytes unless "?" marks it. yaml-cpp counts them before it escapes any.
bool is_long(const YAML::Node& key) {
  constexpr std::size_t longest_escape_bytes = 6;
  return key.Tag().size() + key.Scalar().size() > 1000 / longest_escape_bytes;
}

/// yaml-cpp cannot mark one between braces.
bool holds_long_key(const YAML::Node& node) {
  return std::any_of(node.begin(), node.end(), [&](const auto& child) {
    return node.IsMap() ? is_long(child.first) || holds_long_key(child.second)
                        : holds_long_key(child);
  });
}

void emit(YAML::Emitter& out, const YAML::Node& node);

void emit_entry(YAML::Emitter& out, const YAML::Node& key, const YAML::Node& value) {
  // Beyond 1,024 bytes yaml-cpp marks it too, and a second mark would stay for every later key.
  if (is_long(key) && key.Scalar().size() <= 1024) out << YAML::LongKey;
  emit(out, key);
  emit(out, value);
}

/// Unlike yaml-cpp's own output, this keeps the quotes that make "007" a text.
void emit(YAML::Emitter& out, const YAML::Node& node) {
  const std::string& tag = node.Tag();
  if (tag.size() > 1) out << YAML::VerbatimTag(tag);
  if (node.IsScalar()) {
    if (tag == "!") out << YAML::DoubleQuoted;
    out << node.Scalar();
  } else if (node.IsNull()) {
    out << YAML::Null;
  } else {
    if (node.Style() == YAML::EmitterStyle::Flow && !holds_long_key(node)) out << YAML::Flow;
    out << (node.IsMap() ? YAML::BeginMap : YAML::BeginSeq);
    for (const auto& child : node) {
      if (node.IsMap()) {
        emit_entry(out, child.first, child.second);
      } else {
        emit(out, child);
      }
    }
    out << (node.IsMap() ? YAML::EndMap : YAML::EndSeq);
  }
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

std::string join_lines(Lines lines, const std::string& indent = "") {
  std::string text;
  for (const std::string_view line : lines) text.append(indent).append(line) += '\n';
  return text;
}

bool is_block_map(const YAML::Node& node) {
  return node.IsMap() && node.size() > 0 && node.Style() != YAML::EmitterStyle::Flow;
}

/// Blank lines, comments and the end of the document belong to no key.
bool is_filler(std::string_view line) {
  return trim(line).empty() || trim(line).starts_with('#') || line == "...";
}

/// The comment at the end of a line, with the space before it.
std::string_view comment_of(std::string_view line) {
  const std::size_t hash = line.find(" #");
  if (hash == std::string_view::npos || line.find_first_of("\"'") < hash) return {};
  return line.substr(line.find_last_not_of(' ', hash) + 1);
}

/// The new text for lines `first` to `end` of the file, which hold the block map `old`.
std::string rewrite_map(Lines file, std::size_t first, std::size_t end, const YAML::Node& old,
                        const YAML::Node& wanted) {
  std::vector<std::size_t> starts;
  for (const auto& entry : old) starts.push_back(entry.first.Mark().line);
  starts.push_back(end);
  if (starts[0] < first ||
      std::ranges::adjacent_find(starts, std::greater_equal()) != starts.end()) {
    throw Error("the keys do not each begin a line");
  }
  const int indent = old.begin()->first.Mark().column;
  std::map<std::string, YAML::Node> to_write = by_key(wanted);

  std::string text;
  std::size_t index = 0;
  std::size_t done = first;
  for (const auto& entry : old) {
    const std::size_t start = starts[index];
    text += join_lines(file.subspan(done, start - done));
    for (done = starts[++index]; done > start + 1 && is_filler(file[done - 1]);) --done;
    const auto value = to_write.extract(YAML::Dump(entry.first));
    if (value.empty()) continue;
    if (same_yaml(entry.second, value.mapped())) {
      text += join_lines(file.subspan(start, done - start));
    } else if (is_block_map(entry.second) && value.mapped().IsMap() && value.mapped().size() > 0) {
      text += rewrite_map(file, start, done, entry.second, value.mapped());
    } else {
      std::string fresh = yaml_entry(entry.first, value.mapped(), indent);
      text += fresh.insert(fresh.find('\n'), comment_of(file[start]));
    }
  }
  for (const auto& entry : wanted) {
    if (to_write.contains(YAML::Dump(entry.first)))
      text += yaml_entry(entry.first, entry.second, indent);
  }
  return text + join_lines(file.subspan(done, end - done));
}

}  // namespace

std::string yaml_string(const std::string& text) {
  YAML::Emitter out;
  out << text;
  return out.c_str();
}

std::string yaml_entry(const YAML::Node& key, const YAML::Node& value, int indent) {
  YAML::Emitter out;
  out << YAML::BeginMap;
  emit_entry(out, key, value);
  out << YAML::EndMap;
  return join_lines(lines_of(out.c_str()), std::string(indent, ' '));
}

bool same_yaml(const YAML::Node& a, const YAML::Node& b) {
  if (a.Type() != b.Type() || a.size() != b.size()) return false;
  if (a.IsScalar()) {
    const auto number = as_number(a.Scalar());
    return a.Scalar() == b.Scalar() || (number && number == as_number(b.Scalar()));
  }
  if (a.IsSequence()) return std::equal(a.begin(), a.end(), b.begin(), same_yaml);
  return !a.IsMap() || std::ranges::equal(by_key(a), by_key(b), [](const auto& x, const auto& y) {
    return x.first == y.first && same_yaml(x.second, y.second);
  });
}

std::string rewrite_yaml(const std::string& old_text, const YAML::Node& old,
                         const YAML::Node& wanted) {
  try {
    if (is_block_map(old)) {
      const std::vector<std::string_view> lines = lines_of(old_text);
      std::string text = rewrite_map(lines, 0, lines.size(), old, wanted);
      if (same_yaml(parse_yaml(text, ""), wanted)) return text;
    }
  } catch (const Error&) {
    // Editing by lines broke the document, so it is written afresh.
  }
  std::string text;
  for (const auto& entry : wanted) text += yaml_entry(entry.first, entry.second, 0);
  if (!same_yaml(parse_yaml(text, "the new text"), wanted))
    throw Error("it holds something that cannot be written back as it is");
  return text;
}

}  // namespace rangeline
