#include "core/rig_file/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>

#include <algorithm>
#include <set>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Lines count from 0, as yaml-cpp's do.
[[noreturn]] void refuse_yaml(int line, std::string_view cause) {
  throw Error(fmt::format("line {}: {}", line + 1, cause));
}

[[noreturn]] void refuse_depth(int line) {
  refuse_yaml(line, fmt::format("it nests beyond the limit of {} levels", limits::yaml_depth));
}

[[noreturn]] void refuse_count(int line) {
  refuse_yaml(line, fmt::format("it holds more than the limit of {} values, aliases included",
                                limits::yaml_nodes));
}

/// How many values or tokens the first character of `rest` can bring about.
std::size_t values_begun_by(std::string_view rest) {
  switch (rest[0]) {
    case ':':
    case '?': return 4;  // A key costs as much as several values.
    case '-': return rest.size() == 1 || static_cast<unsigned char>(rest[1]) <= ' ' ? 1 : 0;
    case '[':
    case '{':
    case ',':
    case '&':
    case '*':
    case '!':
    case '"':
    case '\'':
    case '#':
    case '%': return 1;
    default: return 0;
  }
}

/// yaml-cpp takes half a kilobyte for a value and cannot be stopped midway, so a text is measured
/// by its punctuation first. That of comments counts too: only a parser can tell what is one.
void check_punctuation(std::string_view text) {
  constexpr std::size_t most_open_brackets = 32 * limits::yaml_depth;
  int line = 0;
  std::size_t values = 0;
  std::size_t open_brackets = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text[0];
    if (c == '\n') ++line;
    if ((c == '[' || c == '{') && ++open_brackets > most_open_brackets) refuse_depth(line);
    if ((c == ']' || c == '}') && open_brackets > 0) --open_brackets;
    if (c != ',' || open_brackets > 0) values += values_begun_by(text);
    if (values > limits::yaml_nodes) refuse_count(line);
  }
}

/// Walks a tree as its readers will, with the aliases written out.
class TreeCheck {
 public:
  void visit(const YAML::Node& node, int parent_line) {
    // An alias has the mark of its anchor, which stands earlier.
    const int line = std::max(parent_line, node.Mark().line);
    // A long text weighs as much as many short ones, once an alias repeats it.
    values_ += 1 + node.Scalar().size() / 64;
    if (values_ > limits::yaml_nodes) refuse_count(line);
    if (!node.IsMap() && !node.IsSequence()) return;
    if (std::ranges::any_of(open_, [&](const YAML::Node& outer) { return outer.is(node); })) {
      refuse_yaml(line, "an alias contains itself");
    }
    if (open_.size() == limits::yaml_depth) refuse_depth(line);
    open_.push_back(node);
    if (node.IsMap()) {
      visit_entries(node, line);
    } else {
      for (const YAML::Node& item : node) visit(item, line);
    }
    open_.pop_back();
  }

 private:
  void visit_entries(const YAML::Node& map, int line) {
    std::set<std::string_view> keys;
    for (const auto& entry : map) {
      const YAML::Node& key = entry.first;
      line = std::max(line, key.Mark().line);
      if (key.IsMap() || key.IsSequence())
        refuse_yaml(line, "a list or a map stands where a key should");
      if (key.IsScalar() && !keys.insert(key.Scalar()).second) {
        refuse_yaml(line,
                    fmt::format("the key '{}' is given twice: keep one", abridged(key.Scalar())));
      }
      visit(key, line);
      visit(entry.second, line);
    }
  }

  std::vector<YAML::Node> open_;
  std::size_t values_ = 0;
};

/// Without OpenCV's header, and without the no-break spaces that come with text from a web page.
std::string standard_yaml(const std::string& text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::string standard;
  standard.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find(no_break_space, at), text.size());
    standard.append(text, at, end - at).append(end < text.size() ? " " : "");
    at = end + no_break_space.size();
  }
  if (standard.starts_with("%YAML:")) standard[0] = '#';
  return standard;
}

/// "- [1, 2, 3, 4]" as "- 1,2,3,4", which is the same segment and a fifth of the values. Only a rig
/// with thousands of segments needs that, and nothing else has so many such lines.
std::string with_brief_segments(const std::string& text) {
  std::string brief;
  int segments = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string line(take_line(rest));
    const std::size_t list = line.find("- [");
    if (list == line.find_first_not_of(' ') && line.ends_with(']') &&
        line.find_first_not_of("-0123456789, ", list + 3) == line.size() - 1 &&
        std::ranges::count(line, ',') == 3) {
      std::string numbers = line.substr(list + 3, line.size() - list - 4);
      std::erase(numbers, ' ');
      line.replace(list + 2, line.size(), numbers);
      ++segments;
    }
    brief.append(line) += '\n';
  }
  return segments > 5000 ? brief : text;
}

/// Tabs are what editors put in, and what the parser's own message explains least.
std::string_view tab_hint(std::string_view text) {
  const bool tabs = text.find("\n\t") != std::string_view::npos;
  return tabs ? ". Indent with spaces, not tabs" : "";
}

/// The parser's messages are terse, and the line itself often shows what is wrong.
std::string quoted_line(std::string_view text, int number) {
  for (int line = 0; line < number; ++line) take_line(text);
  const std::string_view shown = trim(take_line(text));
  return shown.empty() ? "" : fmt::format(": '{}'", abridged(shown));
}

YAML::Node load_yaml(const std::string& text) {
  try {
    return YAML::Load(standard_yaml(text));
  } catch (const YAML::DeepRecursion& error) {
    refuse_depth(error.mark.line);
  } catch (const YAML::Exception& error) {
    refuse_yaml(error.mark.line, fmt::format("this is not valid YAML ({}){}{}", abridged(error.msg),
                                             quoted_line(text, error.mark.line), tab_hint(text)));
  }
}

}  // namespace

YAML::Node parse_yaml(const std::string& text, std::string_view origin) {
  try {
    const std::string brief = with_brief_segments(text);
    check_punctuation(brief);
    const YAML::Node root = load_yaml(brief);
    TreeCheck().visit(root, 0);
    return root;
  } catch (const Error& error) {
    throw Error(fmt::format("{}, {}", origin, error.what()));
  }
}

}  // namespace rangeline
