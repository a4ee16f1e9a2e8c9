#pragma once

#include <optional>

#include "rangeline/scan.hpp"

namespace rangeline::ui {

/// The ranges at the ends of the points' colour scale. The scale changes only if the ranges leave
/// it or use less than half of it, so that a colour keeps its meaning from frame to frame.
class RangeScale {
 public:
  void follow(const Scan& scan);

  [[nodiscard]] const std::optional<Interval>& scale_m() const { return scale_m_; }
  /// Whether the scan has several lasers, so that a point has its laser's colour instead.
  [[nodiscard]] bool by_laser() const { return by_laser_; }

 private:
  std::optional<Interval> scale_m_;
  bool by_laser_ = false;
};

}  // namespace rangeline::ui
