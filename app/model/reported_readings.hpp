#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/gauge/rig_gauge.hpp"

namespace rangeline::ui {

/// The latest readings that `measure` has written for a mean of several frames. The command
/// measures once for each group of frames, so the session's own running mean would give other
/// values. Any thread may call any method.
class ReportedReadings {
 public:
  void set(const std::vector<Tool>& tools, const std::vector<ToolReading>& readings) {
    const std::scoped_lock lock(mutex_);
    tools_ = tools;
    readings_ = readings;
  }
  void clear() { set({}, {}); }

  /// Returns nothing if the command has not reported this very tool, with its present limits.
  [[nodiscard]] std::optional<ToolReading> of(const Tool& tool) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(tools_, tool);
    if (found == tools_.end()) return std::nullopt;
    return readings_.at(found - tools_.begin());
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Tool> tools_;
  std::vector<ToolReading> readings_;
};

}  // namespace rangeline::ui
