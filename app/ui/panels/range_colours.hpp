#pragma once

#include <imgui.h>

#include <optional>

#include "app/model/axes.hpp"
#include "app/ui/toolkit/theme.hpp"
#include "core/sinks/sinks.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::ui {

/// Colours points by their range. The colour scale changes only if the ranges leave it or use less
/// than half of it, so that a colour keeps its meaning from frame to frame. If a scan has
/// several lasers, a point has its laser's colour instead.
class RangeColours {
 public:
  void follow(const Scan& scan) {
    by_laser_ = scan.parts.size() > 1;
    if (scan.points.size() == 1) scale_m_.reset();  // A pointer's single point needs no scale.
    const auto needed = legend_range(scan.points);
    if (!needed || scan.points.size() == 1) return;
    if (!scale_m_ || 2 * length_of(*needed) < length_of(*scale_m_)) scale_m_ = needed;
    include(scale_m_, needed->min);
    include(scale_m_, needed->max);
  }

  [[nodiscard]] const std::optional<Interval>& scale_m() const { return scale_m_; }
  [[nodiscard]] bool by_laser() const { return by_laser_; }
  [[nodiscard]] ImU32 of(const Point& point, std::size_t laser) const {
    if (by_laser_ && point.status != Status::drop)
      return faded(colour::lasers.at(laser),
                   point.status == Status::ok || point.status == Status::too_near ? 1 : 0.55F);
    if (point.status != Status::ok)
      return point.status == Status::drop ? colour::danger : colour::muted;
    if (!scale_m_ || std::isnan(point.range_m)) return colour::accent;
    return at_fraction((point.range_m - scale_m_->min) / length_of(*scale_m_));
  }
  /// Returns the colour at a fraction of the scale, from 0 (near) to 1 (far).
  static ImU32 at_fraction(double fraction) {
    const auto [red, green, blue] = range_colour(std::clamp(fraction, 0.0, 1.0));
    return IM_COL32(red, green, blue, 255);
  }

 private:
  std::optional<Interval> scale_m_;
  bool by_laser_ = false;
};

}  // namespace rangeline::ui
