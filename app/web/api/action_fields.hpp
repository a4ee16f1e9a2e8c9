#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "app/web/api/json_values.hpp"

namespace rangeline::web {

/// Reads the fields of an action's request. Each function throws an Error that names the field if
/// it is missing, or if its type or value is wrong.
class ActionFields {
 public:
  /// `allowed` lists the action's fields, separated by spaces. Any other field is refused.
  ActionFields(const Json& request, std::string_view allowed);

  [[nodiscard]] bool has(const char* key) const { return request_.contains(key); }
  [[nodiscard]] bool flag(const char* key) const;
  [[nodiscard]] double number(const char* key, double min, double max) const;
  [[nodiscard]] std::int64_t integer(const char* key, std::int64_t min, std::int64_t max) const;
  [[nodiscard]] const std::string& text(const char* key) const;
  /// Returns the index of the field's text among `words`.
  [[nodiscard]] std::size_t choice(const char* key, std::span<const std::string_view> words) const;
  /// Returns a number or a text as a setting's value. It may hold only the characters that words,
  /// numbers and lists of them need, so it cannot spell a path, an address or a line of commands.
  [[nodiscard]] std::string setting_value(const char* key) const;

 private:
  [[nodiscard]] const Json& field(const char* key) const;

  const Json& request_;
};

}  // namespace rangeline::web
