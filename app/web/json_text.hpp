#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace rangeline::web {

/// Writes JSON. Bytes that are not UTF-8, as a file's or a camera's name may have, become U+FFFD.
std::string json_text(const nlohmann::json& value);

/// Returns {"error": message}.
std::string error_json(std::string_view message);

/// Parses a request's body. Throws Error unless it is a JSON object within the limit of depth.
nlohmann::json parse_json_object(std::string_view body);

}  // namespace rangeline::web
