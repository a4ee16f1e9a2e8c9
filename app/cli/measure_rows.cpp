#include "app/cli/measure_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/gauge/tools.hpp"
#include "core/settings/quantity_text.hpp"

namespace rangeline {
namespace {

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// Every value has four decimals in the unit in which people read it, such as mm³ for a volume.
int csv_decimals_of(std::string_view unit) {
  return 4 + static_cast<int>(std::lround(std::log10(display_unit_of(unit).per_value)));
}

std::string summary_quantity(double value, std::string_view unit) {
  if (unit == "deg") return fmt::format("{:.2f} deg", value);
  const auto [name, per_value] = display_unit_of(unit);
  return fmt::format("{:.{}f} {}", value * per_value, unit == "m" ? 3 : 2, name);
}

}  // namespace

std::string measure_row(std::int64_t frame, std::chrono::microseconds time,
                        const PartValue& value) {
  const std::string numbers = value.value ? fmt::format("{0:.{2}f},{1:.{2}f}", *value.value,
                                                        value.sigma, csv_decimals_of(value.unit))
                                          : ",";
  const char* const verdict = !value.passed ? "" : *value.passed ? "pass" : "fail";
  return fmt::format("{},{:.6f},{},{},{},{}", frame, std::chrono::duration<double>(time).count(),
                     csv_cell(value.name), numbers, value.unit, verdict);
}

void ToolStatistics::add(const PartValue& value) {
  if (value.value) values.add(*value.value);
  missing += value.value ? 0 : 1;
  failed += value.passed == false ? 1 : 0;
}

std::string ToolStatistics::summary() const {
  std::string text =
      fmt::format("{}: {} of {} measured", tool.name, values.count, values.count + missing);
  if (values.count > 0) text += "; mean " + summary_quantity(values.mean, unit);
  if (values.count > 1) {
    text += fmt::format(", deviation {}, from {} to {}", summary_quantity(values.deviation(), unit),
                        summary_quantity(values.extremes.min, unit),
                        summary_quantity(values.extremes.max, unit));
  }
  if (tool.limit || failed > 0) text += fmt::format("; {} failed", failed);
  return text + ".";
}

RunStatistics::RunStatistics(const Rig& rig) {
  for (const Tool& tool : rig.measuring.tools)
    tools_.push_back({tool, std::string(unit_of(tool, rig))});
}

void RunStatistics::add(const Tool& tool, const PartValue& value) {
  const auto known = std::ranges::find_if(tools_, [&](const ToolStatistics& statistics) {
    return statistics.tool.name == tool.name && statistics.tool.kind == tool.kind &&
           statistics.unit == value.unit;
  });
  ToolStatistics& statistics =
      known != tools_.end() ? *known : tools_.emplace_back(ToolStatistics{tool, value.unit});
  statistics.tool = tool;
  statistics.add(value);
}

bool RunStatistics::any_failed() const {
  return !std::ranges::all_of(tools_, std::logical_not(), &ToolStatistics::failed);
}

}  // namespace rangeline
