#include "core/rig_file/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>

#include <algorithm>
#include <set>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "rangeline/error.hpp"

// A small YAML file can cost gigabytes, through very many values or through aliases of aliases. So
// the size is checked twice: it is estimated from the text before parsing, and counted in the tree
// afterwards.

namespace rangeline {
namespace {

/// `line` counts from 0, as in yaml-cpp.
[[noreturn]] void refuse_yaml(int line, std::string_view cause) {
  throw Error(fmt::format("line {}: {}{}", line + 1, cause, encoding_hint(cause)));
}

[[noreturn]] void refuse_depth(int line) {
  refuse_yaml(line, fmt::format("it nests beyond the limit of {} levels", limits::yaml_depth));
}

[[noreturn]] void refuse_count(int line) {
  refuse_yaml(line, fmt::format("it holds more than the limit of {} values, aliases included",
                                limits::yaml_nodes));
}

/// Estimates the parser's memory for the token that starts `rest`, in units of one value.
std::size_t cost_of_token(std::string_view rest) {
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

/// Refuses a text that would take too much memory to parse. yaml-cpp needs half a kilobyte for each
/// value and cannot be stopped midway, so the values are estimated from the punctuation.
/// Punctuation in comments counts too, because only a parser can tell what is a comment.
void check_estimated_size(std::string_view text) {
  // This bound is loose, since strings may hold unmatched brackets. TreeCheck applies the exact
  // one.
  constexpr std::size_t max_open_brackets = 32 * limits::yaml_depth;
  int line = 0;
  std::size_t values = 0;
  std::size_t open_brackets = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text[0];
    if (c == '\n') ++line;
    if ((c == '[' || c == '{') && ++open_brackets > max_open_brackets) refuse_depth(line);
    if ((c == ']' || c == '}') && open_brackets > 0) --open_brackets;
    if (c != ',' || open_brackets > 0) values += cost_of_token(text);
    if (values > limits::yaml_nodes) refuse_count(line);
  }
}

/// Walks a parsed tree with its aliases expanded, as later readers will. It refuses too many values
/// or levels, cycles, repeated keys, and keys that are lists or maps.
class TreeCheck {
 public:
  void visit(const YAML::Node& node, int parent_line) {
    // An alias reports its anchor's line, which is earlier in the file than the alias itself.
    const int line = std::max(parent_line, node.Mark().line);
    // Aliases can repeat a long string, so it counts as several values.
    constexpr std::size_t bytes_per_value = 64;
    values_ += 1 + node.Scalar().size() / bytes_per_value;
    if (values_ > limits::yaml_nodes) refuse_count(line);
    if (!node.IsMap() && !node.IsSequence()) return;
    if (std::ranges::any_of(ancestors_, [&](const YAML::Node& outer) { return outer.is(node); })) {
      refuse_yaml(line, "an alias contains itself");
    }
    if (ancestors_.size() == limits::yaml_depth) refuse_depth(line);
    ancestors_.push_back(node);
    if (node.IsMap()) {
      visit_entries(node, line);
    } else {
      for (const YAML::Node& item : node) visit(item, line);
    }
    ancestors_.pop_back();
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

  std::vector<YAML::Node> ancestors_;
  std::size_t values_ = 0;
};

/// Comments out OpenCV's header line, which is not valid YAML. Also turns no-break spaces, which
/// come with text that was pasted from a web page, into ordinary spaces.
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

/// Lets a rig with many thousands of scan line segments fit within the limit on values. Each line
/// "- [1, 2, 3, 4]" becomes "- 1,2,3,4", which gives the same segment as one value instead of five.
/// A text with fewer such lines is returned unchanged, because they may be something else.
std::string with_compact_segments(const std::string& text) {
  constexpr int max_plain_segments = 5000;
  std::string compact;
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
    compact.append(line) += '\n';
  }
  return segments > max_plain_segments ? compact : text;
}

/// Editors often indent with tabs. YAML forbids that, but the parser's message does not say so.
std::string_view tab_hint(std::string_view text) {
  const bool tabs = text.find("\n\t") != std::string_view::npos;
  return tabs ? ". Indent with spaces, not tabs" : "";
}

/// Quotes a line for a message. The parser's messages are terse, and the line often shows the
/// fault.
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
    const std::string compact = with_compact_segments(text);
    check_estimated_size(compact);
    const YAML::Node root = load_yaml(compact);
    TreeCheck().visit(root, 0);
    return root;
  } catch (const Error& error) {
    throw Error(fmt::format("{}, {}", origin, error.what()));
  }
}

}  // namespace rangeline
