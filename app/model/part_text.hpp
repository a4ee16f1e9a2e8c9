#pragma once

#include <string>
#include <vector>

#include "app/model/belt_document.hpp"
#include "app/model/value_format.hpp"

/// The texts that describe a part and its values.
namespace rangeline::ui {

/// Gives, for example, "4.7 to 5.3 mm" or "at most 1°". It is empty if the tool has no limits.
std::string limits_in_words(const Tool& tool, Unit chosen);

enum class PartVerdict : std::uint8_t { pass, fail, cut_off };
PartVerdict verdict_of(const Part& part);

/// Gives "Part 12", or just "Part" for one that has no number.
std::string part_name(const Part& part);
/// Gives "pass", "fail" or "cut off".
std::string_view verdict_word(const Part& part);
/// The label of a part on the map, such as "12 pass", "13 fail: hole" or "14 cut off".
std::string part_label(const Part& part);
/// Says in a sentence why the part has its verdict.
std::string verdict_reason(const InspectedPart& inspected);

/// One tool's result on a part.
struct PartRow {
  std::string name;
  ValueText value;
  std::string limits;  ///< Such as "4.7 to 5.3 mm". It is empty if the tool has none.
  /// "pass", "too high", "too low" or "no value". It is empty if there is nothing to judge.
  std::string_view verdict;
  std::optional<bool> passed;
};
std::vector<PartRow> part_rows(const InspectedPart& inspected, Unit unit);
/// Returns the part's verdict and all its values, on a line each.
std::string part_summary(const InspectedPart& inspected, Unit unit);

/// Describes a pixel of a map, as in "height 5.02 mm ± 0.03 mm".
std::string height_reading_text(const MapReading& reading, Unit unit);

}  // namespace rangeline::ui
