#include "app/web/json_text.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/web/http/limits.hpp"
#include "rangeline/error.hpp"

namespace rangeline::web {

std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string error_json(std::string_view message) { return json_text({{"error", message}}); }

nlohmann::json parse_json_object(std::string_view body) {
  // Copying or printing a value is recursive, so a deep one could overflow the stack.
  const auto check_depth = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > max_json_depth)
      throw Error(fmt::format("the JSON is nested more than {} levels deep", max_json_depth));
    return true;
  };
  nlohmann::json value = nlohmann::json::parse(body, check_depth, /*allow_exceptions=*/false);
  if (!value.is_object())
    throw Error(R"(the body must be a JSON object, as {"action": "undo"} is)");
  return value;
}

}  // namespace rangeline::web
