#pragma once

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "app/model/value_format.hpp"

/// The JSON forms of small values. A number that is not finite is written as null.
namespace rangeline::web {

using Json = nlohmann::json;

// These are in the order of their enumerations.
inline constexpr std::array<std::string_view, 5> mode_names{"colour", "grey", "mask", "response",
                                                            "focus"};
inline constexpr std::array<std::string_view, 8> tab_names{
    "ranges", "tune", "source", "rig", "calibrate", "measure", "scan", "belt"};

template <typename Enum, std::size_t count>
std::string_view word_of(Enum value, const std::array<std::string_view, count>& words) {
  return words.at(static_cast<std::size_t>(value));
}

// Rounding makes the text a third as long.
inline double to_hundredths(double value) { return std::round(value * 1e2) / 1e2; }
inline double to_millionths(double value) { return std::round(value * 1e6) / 1e6; }

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline Json ends_json(const Interval& interval) {
  return Json::array({interval.min, interval.max});
}
inline Json ends_json(const std::optional<Interval>& interval) {
  return interval ? ends_json(*interval) : Json();
}

inline Json rectangle_json(const Region& region) {
  return Json::array({region.x, region.y, region.width, region.height});
}

/// Describes a plot's axis: the unit of its labels, the factor that converts a value to that unit,
/// and the words that stand for the signs.
inline Json axis_json(const ui::ValueFormat& format, const ui::Directions& directions) {
  return {{"unit", format.unit_name()},
          {"per_value", format.per_value()},
          {"negative", directions.negative},
          {"positive", directions.positive}};
}

}  // namespace rangeline::web
