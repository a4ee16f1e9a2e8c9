#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "core/gauge/running_statistics.hpp"
#include "rangeline/parts.hpp"

/// The text that `rangeline measure` writes of a tool's values, whether they are of scans or parts.
namespace rangeline {

inline constexpr std::string_view measure_columns = "frame,time_s,name,value,sigma,unit,verdict";

/// Returns the cells of `measure_columns`, without a newline.
std::string measure_row(std::int64_t frame, std::chrono::microseconds time, const PartValue& value);

/// The statistics of one tool over the whole run.
struct ToolStatistics {
  Tool tool;  ///< As it was last used.
  std::string unit;
  RunningStatistics values;
  std::int64_t missing = 0;  ///< How often the tool gave no value.
  std::int64_t failed = 0;   ///< How often it failed its limit.

  void add(const PartValue& value);
  /// Returns a sentence such as "h: 9 of 10 measured; mean 4.973 mm; 1 failed."
  [[nodiscard]] std::string summary() const;
};

/// The statistics of every tool that a run has used. A first calibration from the page changes
/// the units during a run. Such a tool counts as a new one, so that no mean mixes two units.
class RunStatistics {
 public:
  /// Starts with the rig's tools.
  explicit RunStatistics(const Rig& rig);

  void add(const Tool& tool, const PartValue& value);
  [[nodiscard]] const std::vector<ToolStatistics>& tools() const { return tools_; }
  [[nodiscard]] bool any_failed() const;

 private:
  std::vector<ToolStatistics> tools_;
};

}  // namespace rangeline
