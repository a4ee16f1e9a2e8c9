#pragma once

#include <imgui.h>

#include "app/model/axes.hpp"
#include "app/model/range_scale.hpp"
#include "app/ui/toolkit/theme.hpp"
#include "core/sinks/sinks.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::ui {

/// Colours points by their range or, if a scan has several lasers, by their laser.
class RangeColours : public RangeScale {
 public:
  [[nodiscard]] ImU32 of(const Point& point, std::size_t laser) const {
    if (by_laser() && point.status != Status::drop)
      return faded(colour::lasers.at(laser),
                   point.status == Status::ok || point.status == Status::too_near ? 1 : 0.55F);
    if (point.status != Status::ok)
      return point.status == Status::drop ? colour::danger : colour::muted;
    if (!scale_m() || std::isnan(point.range_m)) return colour::accent;
    return at_fraction((point.range_m - scale_m()->min) / length_of(*scale_m()));
  }
  /// Returns the colour at a fraction of the scale, from 0 (near) to 1 (far).
  static ImU32 at_fraction(double fraction) {
    const auto [red, green, blue] = range_colour(std::clamp(fraction, 0.0, 1.0));
    return IM_COL32(red, green, blue, 255);
  }
};

}  // namespace rangeline::ui
