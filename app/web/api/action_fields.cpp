#include "app/web/api/action_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace rangeline::web {

ActionFields::ActionFields(const Json& request, std::string_view allowed) : request_(request) {
  const std::vector<std::string_view> keys = split(allowed, ' ');
  for (const auto& item : request.items()) {
    const std::string& key = item.key();
    if (key == "action" || (!key.empty() && std::ranges::find(keys, key) != keys.end())) continue;
    throw Error(fmt::format("there is no field {}. This action takes {}.", in_quotes(abridged(key)),
                            allowed.empty() ? "none" : fmt::format("{}", fmt::join(keys, ", "))));
  }
}

const Json& ActionFields::field(const char* key) const {
  const auto found = request_.find(key);
  if (found == request_.end()) throw Error(fmt::format("the field '{}' is missing", key));
  return *found;
}

bool ActionFields::flag(const char* key) const {
  if (!field(key).is_boolean()) throw Error(fmt::format("'{}' must be true or false", key));
  return field(key).get<bool>();
}

double ActionFields::number(const char* key, double min, double max) const {
  const double value = field(key).is_number() ? field(key).get<double>() : std::nan("");
  if (!(value >= min && value <= max))
    throw Error(fmt::format("'{}' must be a number from {} to {}", key, min, max));
  return value;
}

std::int64_t ActionFields::integer(const char* key, std::int64_t min, std::int64_t max) const {
  // Up to here, a double holds every whole number.
  constexpr std::int64_t largest = std::int64_t{1} << 53;
  const double value = number(key, static_cast<double>(std::max(min, -largest)),
                              static_cast<double>(std::min(max, largest)));
  if (value != std::round(value)) throw Error(fmt::format("'{}' must be a whole number", key));
  return static_cast<std::int64_t>(value);
}

const std::string& ActionFields::text(const char* key) const {
  if (!field(key).is_string()) throw Error(fmt::format("'{}' must be a text", key));
  return field(key).get_ref<const std::string&>();
}

std::size_t ActionFields::choice(const char* key, std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, text(key));
  if (found != words.end()) return found - words.begin();
  throw Error(fmt::format("{} is not allowed as '{}'. {}", in_quotes(abridged(text(key))), key,
                          words.empty()
                              ? "There is nothing to choose from."
                              : fmt::format("The choices are {}.", fmt::join(words, ", "))));
}

std::string ActionFields::setting_value(const char* key) const {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789 .,:+-_";
  const Json& value = field(key);
  if (value.is_number() && std::isfinite(value.get<double>())) return to_text(value.get<double>());
  if (!value.is_string()) throw Error(fmt::format("'{}' must be a finite number or a text", key));
  if (to_lower(text(key)).find_first_not_of(allowed) != std::string::npos)
    throw Error(fmt::format("'{}' may hold only letters, digits, spaces and . , : + - _", key));
  return text(key);
}

}  // namespace rangeline::web
