#include "app/model/range_scale.hpp"

#include "app/model/axes.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline::ui {

void RangeScale::follow(const Scan& scan) {
  by_laser_ = scan.parts.size() > 1;
  if (scan.points.size() == 1) scale_m_.reset();  // A pointer's single point needs no scale.
  const auto needed = legend_range(scan.points);
  if (!needed || scan.points.size() == 1) return;
  if (!scale_m_ || 2 * length_of(*needed) < length_of(*scale_m_)) scale_m_ = needed;
  include(scale_m_, needed->min);
  include(scale_m_, needed->max);
}

}  // namespace rangeline::ui
