// Writes YAML. yaml-cpp drops comments when it parses, so a file is updated by editing its lines:
// each key's lines are found from the parser's marks, and are replaced only if its value changes.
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

/// Indexes a map by its keys. yaml-cpp itself searches the whole map for each key.
std::map<std::string, YAML::Node> by_key(const YAML::Node& map) {
  std::map<std::string, YAML::Node> values;
  for (const auto& entry : map) values.emplace(YAML::Dump(entry.first), entry.second);
  return values;
}

/// YAML allows a plain key 1,024 bytes, and escaping can turn each byte into six.
constexpr std::size_t max_key_bytes = 160;

void emit(YAML::Emitter& out, const YAML::Node& node);

void emit_entry(YAML::Emitter& out, const YAML::Node& key, const YAML::Node& value) {
  if (key.Tag().size() + key.Scalar().size() > max_key_bytes) {
    throw Error("the key '" + abridged(key.Scalar()) + "' is longer than the limit of " +
                std::to_string(max_key_bytes) + " bytes. Shorten it");
  }
  emit(out, key);
  emit(out, value);
}

/// Writes a tree. Unlike yaml-cpp's own output, it keeps the quotes that make "007" a string.
/// yaml-cpp gives a quoted scalar the tag "!" and a plain one "?". Longer tags are the file's own.
void emit(YAML::Emitter& out, const YAML::Node& node) {
  const std::string& tag = node.Tag();
  if (tag.size() > 1) out << YAML::VerbatimTag(tag);
  if (node.IsScalar()) {
    if (tag == "!") out << YAML::DoubleQuoted;
    out << node.Scalar();
  } else if (node.IsNull()) {
    out << YAML::Null;
  } else {
    if (node.Style() == YAML::EmitterStyle::Flow) out << YAML::Flow;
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

/// Returns whether a line belongs to no key: it is blank, a comment, or the end of the document.
bool is_filler(std::string_view line) {
  return trim(line).empty() || trim(line).starts_with('#') || line == "...";
}

/// Returns the comment at the end of a line, with the spaces before it. A "#" after a quote may be
/// part of a string, so it is not taken for a comment.
std::string_view comment_of(std::string_view line) {
  const std::size_t hash = line.find(" #");
  if (hash == std::string_view::npos || line.find_first_of("\"'") < hash) return {};
  return line.substr(line.find_last_not_of(' ', hash) + 1);
}

std::size_t first_line_of(const YAML::Node& map) { return map.begin()->first.Mark().line; }

/// Whether a list can be edited item by item, as that of the lasers usually can. Each item must be
/// a block map whose first entry, which shares its line with the dash, stays as it is.
bool has_same_items(Lines file, const YAML::Node& old, const YAML::Node& wanted) {
  const auto begins_alike = [&](const YAML::Node& item, const YAML::Node& wanted_item) {
    if (!is_block_map(item) || !wanted_item.IsMap()) return false;
    const YAML::Node value = wanted_item[item.begin()->first.Scalar()];
    return trim(file[first_line_of(item)]).starts_with('-') && value &&
           same_yaml(item.begin()->second, value);
  };
  return old.IsSequence() && wanted.IsSequence() &&
         std::equal(old.begin(), old.end(), wanted.begin(), wanted.end(), begins_alike);
}

/// Returns the text that replaces the file's lines from `first` to just before `end`. Those lines
/// hold the block map `old`, and the new text holds `wanted`. New keys go after the old ones.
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
  std::size_t done = first;  // The first line that has not yet been copied or replaced.
  for (const auto& entry : old) {
    const std::size_t start = starts[index];
    text += join_lines(file.subspan(done, start - done));
    // The entry's lines reach up to the next key, without any blank lines and comments before that.
    for (done = starts[++index]; done > start + 1 && is_filler(file[done - 1]);) --done;
    const auto value = to_write.extract(YAML::Dump(entry.first));
    if (value.empty()) continue;  // The key is no longer wanted.
    if (same_yaml(entry.second, value.mapped())) {
      text += join_lines(file.subspan(start, done - start));
    } else if (is_block_map(entry.second) && value.mapped().IsMap() && value.mapped().size() > 0) {
      text += rewrite_map(file, start, done, entry.second, value.mapped());
    } else if (has_same_items(file, entry.second, value.mapped())) {
      const YAML::Node items = entry.second;
      for (std::size_t i = 0, from = start; i < items.size(); ++i) {
        const std::size_t to = i + 1 < items.size() ? first_line_of(items[i + 1]) : done;
        if (to <= from || to > done) throw Error("the items are not in the order of their lines");
        text += rewrite_map(file, from, to, items[i], value.mapped()[i]);
        from = to;
      }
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
