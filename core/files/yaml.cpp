#include "core/files/yaml.hpp"

#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

[[noreturn]] void refuse_depth(const YAML::Mark& mark) {
  throw YAML::Exception(mark,
                        concat("it nests beyond the limit of ", limits::yaml_depth, " levels"));
}

[[noreturn]] void refuse_count(const YAML::Mark& mark) {
  throw YAML::Exception(mark, concat("it holds more than the limit of ", limits::yaml_nodes,
                                     " values, aliases included"));
}

/// yaml-cpp queues every token between two brackets before it reports the first, so a hostile file
/// must be caught by its punctuation. The bounds are loose; YamlGuard applies the exact ones.
void check_punctuation(std::string_view text) {
  constexpr std::string_view marks = "[]{},:?&*!\"'";
  YAML::Mark mark;
  std::size_t count = 0;
  std::size_t depth = 0;
  bool line_is_blank = true;
  bool line_is_comment = false;
  for (const char c : text) {
    if (c == '\n') {
      ++mark.line;
      line_is_blank = true;
      line_is_comment = false;
    } else if (line_is_blank && c != ' ') {
      line_is_blank = false;
      line_is_comment = c == '#';
    }
    if (line_is_comment || marks.find(c) == std::string_view::npos) continue;
    if (++count > 2 * limits::yaml_nodes) refuse_count(mark);
    if ((c == '[' || c == '{') && ++depth > 32 * limits::yaml_depth) refuse_depth(mark);
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
}

/// Follows a parse without building anything, and measures the tree with its aliases written out.
class YamlGuard : public YAML::EventHandler {
 public:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark mark, YAML::anchor_t anchor) override { add(mark, anchor, {1, 0}); }
  void OnScalar(Mark mark, Text /*tag*/, YAML::anchor_t anchor, Text value) override {
    if (!open_.empty() && open_.back().is_map && open_.back().children % 2 == 0 &&
        !open_.back().keys.insert(value).second) {
      throw YAML::Exception(mark, concat("the key '", value, "' is given twice: keep one"));
    }
    // A long text weighs as much as many short ones, once an alias repeats it.
    add(mark, anchor, {1 + value.size() / 64, 0});
  }
  void OnAlias(Mark mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::Exception(mark, "an alias contains itself");
    add(mark, YAML::NullAnchor, found->second);
  }
  void OnSequenceStart(Mark mark, Text /*tag*/, YAML::anchor_t anchor, Style /*style*/) override {
    start({.mark = mark, .anchor = anchor, .is_map = false});
  }
  void OnMapStart(Mark mark, Text /*tag*/, YAML::anchor_t anchor, Style /*style*/) override {
    start({.mark = mark, .anchor = anchor, .is_map = true});
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  struct Extent {
    std::size_t nodes = 1;
    std::size_t depth = 1;
  };
  struct Collection {
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool is_map = false;
    std::size_t children = 0;
    Extent extent;
    std::set<std::string> keys;
  };

  void start(Collection collection) {
    if (open_.size() >= limits::yaml_depth) refuse_depth(collection.mark);
    open_.push_back(std::move(collection));
  }

  void end() {
    const Collection done = std::move(open_.back());
    open_.pop_back();
    add(done.mark, done.anchor, done.extent);
  }

  void add(Mark mark, YAML::anchor_t anchor, Extent extent) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = extent;
    if (open_.empty()) return;
    Collection& parent = open_.back();
    ++parent.children;
    parent.extent.nodes += extent.nodes;
    parent.extent.depth = std::max(parent.extent.depth, extent.depth + 1);
    if (parent.extent.nodes > limits::yaml_nodes) refuse_count(mark);
    if (parent.extent.depth > limits::yaml_depth) refuse_depth(mark);
  }

  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Extent> anchors_;
};

/// Without OpenCV's header, and without the no-break spaces that come with text from a web page.
std::string standard_yaml(const std::string& text) {
  std::string standard;
  standard.reserve(text.size());
  for (const char c : text) {
    standard += c;
    if (standard.ends_with("\xC2\xA0")) standard.replace(standard.size() - 2, 2, " ");
  }
  if (standard.starts_with("%YAML:")) standard[0] = '#';
  return standard;
}

/// Tabs are what editors put in, and what the parser's own message explains least.
std::string_view tab_hint(std::string_view text) {
  const bool tabs = text.find("\n\t") != std::string_view::npos;
  return tabs ? ". Indent with spaces, not tabs" : "";
}

}  // namespace

YAML::Node parse_yaml(const std::string& text, std::string_view origin) {
  const std::string standard = standard_yaml(text);
  try {
    check_punctuation(standard);
    std::istringstream stream(standard);
    YamlGuard guard;
    YAML::Parser(stream).HandleNextDocument(guard);
    return YAML::Load(standard);
  } catch (const YAML::ParserException& error) {
    throw Error(concat(origin, ", line ", error.mark.line + 1, ": this is not valid YAML (",
                       error.msg, ")", tab_hint(text)));
  } catch (const YAML::Exception& error) {
    throw Error(concat(origin, ", line ", error.mark.line + 1, ": ", error.msg));
  }
}

}  // namespace rangeline
