#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

namespace rangeline {

/// The first document of `text`, which may begin with OpenCV's "%YAML:1.0". Bad syntax, a key that
/// is given twice, and nesting or aliases beyond the limits are Errors that name `origin` and the
/// line. The tree that comes back is safe to walk: it has no cycles, and is bounded in size.
YAML::Node parse_yaml(const std::string& text, std::string_view origin);

}  // namespace rangeline
