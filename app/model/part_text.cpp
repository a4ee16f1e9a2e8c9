#include "app/model/part_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/model/tool_edits.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

std::string_view why_cut_off(CutOff cause) {
  switch (cause) {
    case CutOff::start: return "It was already under the stripe when the inspection began.";
    case CutOff::end: return "It was still under the stripe when the source ended.";
    case CutOff::edge: return "It reaches beyond the picture or the stripe.";
    case CutOff::lost_frames: return "Frames, poses or the laser were missing while it passed.";
    case CutOff::too_long: return "It is longer than the greatest length of a part.";
    case CutOff::none: break;
  }
  return "";
}

/// The value keeps its sign, as the limits beside it do. It has a digit more than the sigma's first
/// if it would otherwise seem to lie on the wrong side of a limit.
ValueText part_value_text(const PartValue& measured, const Tool& tool, const ToolUnit& unit) {
  if (!measured.value) return {};
  constexpr double finest_sigma = 0.001;
  constexpr int most_extra_digits = 3;
  const double value = *measured.value * unit.per_value;
  const double sigma = std::max(finest_sigma, measured.sigma * unit.per_value);
  const int sigma_place = last_digit_place(sigma);
  const auto misleads = [&](int place) {
    const double step = std::pow(10.0, place);
    const double shown = step * std::round(value / step) / unit.per_value;
    const double slack = 1e-6 * step / unit.per_value;
    return tool.limit && measured.passed !=
                             (shown >= tool.limit->min - slack && shown <= tool.limit->max + slack);
  };
  int place = sigma_place;
  while (place > sigma_place - most_extra_digits && misleads(place)) --place;
  return {.digits = unit.after(digits_to_place(value, place)),
          .sigma = "± " + unit.after(digits_to_place(sigma, sigma_place))};
}

std::string_view value_verdict(const PartValue& measured, const Tool& tool) {
  if (!measured.value) return "no value";
  if (!measured.passed || !tool.limit) return "";
  return *measured.passed ? "pass" : *measured.value > tool.limit->max ? "too high" : "too low";
}

}  // namespace

std::string limits_in_words(const Tool& tool, Unit chosen) {
  if (!tool.limit) return "";
  const ToolUnit unit = tool_unit(
      tool.limit_unit == Tool::LimitUnit::pixels ? "px" : spec_of(tool.kind).unit, chosen);
  const std::string least = unit.digits(tool.limit->min);
  const std::string most = unit.digits(tool.limit->max);
  return unit.after(std::isinf(tool.limit->min)   ? "at most " + most
                    : std::isinf(tool.limit->max) ? "at least " + least
                                                  : least + " to " + most);
}

PartVerdict verdict_of(const Part& part) {
  if (part.cut_off != CutOff::none) return PartVerdict::cut_off;
  return part.passed ? PartVerdict::pass : PartVerdict::fail;
}

std::string part_name(const Part& part) {
  return part.number > 0 ? fmt::format("Part {}", part.number) : "Part";
}

std::string_view verdict_word(const Part& part) {
  constexpr std::array<std::string_view, 3> words{"pass", "fail", "cut off"};
  return words.at(static_cast<std::size_t>(verdict_of(part)));
}

std::string part_label(const Part& part) {
  std::string label = part.number > 0 ? fmt::format("{} ", part.number) : "";
  label += verdict_word(part);
  const auto failed = std::ranges::find(part.values, false, &PartValue::passed);
  if (verdict_of(part) == PartVerdict::fail && failed != part.values.end())
    label += ": " + failed->name;
  return label;
}

std::string verdict_reason(const InspectedPart& inspected) {
  if (inspected.part.cut_off != CutOff::none)
    return std::string(why_cut_off(inspected.part.cut_off));
  std::vector<std::string> faults;
  bool has_limits = false;
  for (const PartRow& row : part_rows(inspected, Unit::mm)) {
    has_limits |= row.passed.has_value();
    if (row.passed == false)
      faults.push_back(
          fmt::format("{} {} {}", row.name, row.verdict == "no value" ? "has" : "is", row.verdict));
  }
  if (!faults.empty()) return fmt::format("{}.", fmt::join(faults, ", "));
  return has_limits ? "All values are within their limits." : "No tool has limits to check.";
}

std::vector<PartRow> part_rows(const InspectedPart& inspected, Unit unit) {
  const std::vector<Tool>& tools = inspected.measuring->tools;
  const bool is_whole = inspected.part.cut_off == CutOff::none;
  std::vector<PartRow> rows;
  for (const PartValue& measured : inspected.part.values) {
    const auto tool = std::ranges::find(tools, measured.name, &Tool::name);
    if (tool == tools.end()) continue;
    const ToolUnit shown = tool_unit(measured.unit, unit);
    rows.push_back({measured.name, part_value_text(measured, *tool, shown),
                    limits_in_words(*tool, unit), is_whole ? value_verdict(measured, *tool) : "",
                    is_whole ? measured.passed : std::nullopt});
  }
  return rows;
}

std::string part_summary(const InspectedPart& inspected, Unit unit) {
  const Part& part = inspected.part;
  std::string text = fmt::format("{}: {}", part_name(part), verdict_word(part));
  if (part.cut_off != CutOff::none) return text + "\n" + verdict_reason(inspected);
  for (const PartRow& row : part_rows(inspected, unit)) {
    text += fmt::format("\n{}  {} {}", row.name, row.value.joined(), row.value.sigma);
    if (row.passed == false) text += fmt::format(" {} ({})", row.verdict, row.limits);
  }
  return text;
}

std::string height_reading_text(const MapReading& reading, Unit unit) {
  if (std::isnan(reading.height_m)) return "not seen";
  const ValueText text = ValueFormat(true, unit)
                             .for_size(std::abs(reading.height_m))
                             .parts(reading.height_m, reading.sigma_m, {"below the bed"});
  return fmt::format("{}{}  {}", text.direction.empty() ? "height " : "", text.joined(),
                     text.sigma);
}

}  // namespace rangeline::ui
