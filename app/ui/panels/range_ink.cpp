#include "app/ui/panels/range_ink.hpp"

#include "app/ui/model/steady_axis.hpp"
#include "app/ui/toolkit/theme.hpp"
#include "core/sinks/range_colours.hpp"

namespace rangeline::ui {

void RangeInk::follow(const Scan& scan) {
  if (scan.points.size() == 1) scale_m_.reset();  // A pointer has nothing to be compared with.
  const auto needed = legend_range(scan.points);
  if (!needed || scan.points.size() == 1) return;
  if (!scale_m_ || 2 * length_of(*needed) < length_of(*scale_m_)) scale_m_ = needed;
  include(scale_m_, needed->min);
  include(scale_m_, needed->max);
}

ImU32 RangeInk::of(const Point& point) const {
  if (point.status != Status::ok) return colour::muted;
  if (!scale_m_ || std::isnan(point.range_m)) return colour::accent;
  return at_share((point.range_m - scale_m_->min) / length_of(*scale_m_));
}

ImU32 RangeInk::at_share(double share) {
  const auto [red, green, blue] = range_colour(std::clamp(share, 0.0, 1.0));
  return IM_COL32(red, green, blue, 255);
}

}  // namespace rangeline::ui
