#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

/// What the rig file needs beyond yaml-cpp: parsing within limits (yaml.cpp), and changing a file
/// without losing its comments (yaml_writing.cpp).
namespace rangeline {

/// Parses the first document of `text`, which may begin with OpenCV's "%YAML:1.0". Bad syntax, a
/// repeated key, and too many values or levels are Errors that name `origin` and the line. The
/// returned tree is safe to walk: it has no cycles, and its size is bounded.
YAML::Node parse_yaml(const std::string& text, std::string_view origin);

/// Returns a string as a YAML scalar, with quotes only if it needs them.
std::string yaml_string(const std::string& text);

/// Returns the lines for one key and its value, indented by `indent` spaces. Throws Error if any
/// key in them is longer than 160 bytes.
std::string yaml_entry(const YAML::Node& key, const YAML::Node& value, int indent);

/// Returns whether two trees are equal, ignoring the order of keys and how numbers are spelt.
bool same_yaml(const YAML::Node& a, const YAML::Node& b);

/// Edits `old_text`, which parses as the map `old`, so that it parses as the map `wanted`. The
/// lines of unchanged values, their order and all comments between them are kept. If the text
/// cannot be edited line by line (it is JSON, or a changed value has an anchor), it is written
/// afresh. Throws Error if even the fresh text would not read back as `wanted`.
std::string rewrite_yaml(const std::string& old_text, const YAML::Node& old,
                         const YAML::Node& wanted);

}  // namespace rangeline
