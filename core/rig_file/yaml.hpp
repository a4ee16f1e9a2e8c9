#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

namespace rangeline {

/// The first document of `text`, which may begin with OpenCV's "%YAML:1.0". Bad syntax, a key that
/// is given twice, and nesting or aliases beyond the limits are Errors that name `origin` and the
/// line. The tree that comes back is safe to walk: it has no cycles, and is bounded in size.
YAML::Node parse_yaml(const std::string& text, std::string_view origin);

/// Text that reads back as this string, in quotes only where it needs them.
std::string yaml_string(const std::string& text);

/// The lines of one key of a block map.
std::string yaml_entry(const YAML::Node& key, const YAML::Node& value, int indent);

/// Whether two trees hold the same, however their numbers are spelled and their keys ordered.
bool same_yaml(const YAML::Node& a, const YAML::Node& b);

/// `old_text`, which holds the map `old`, changed as little as will make it hold the map `wanted`:
/// lines whose values stay, their order and the comments between them are kept. Where the text's
/// form does not allow that (JSON, or an anchor on a value that changes), it is written afresh.
/// Throws Error if even that would not read back as `wanted`.
std::string rewrite_yaml(const std::string& old_text, const YAML::Node& old,
                         const YAML::Node& wanted);

}  // namespace rangeline
