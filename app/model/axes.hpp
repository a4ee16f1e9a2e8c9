#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "rangeline/settings.hpp"

namespace rangeline::ui {

inline double length_of(const Interval& interval) { return interval.max - interval.min; }
inline double middle_of(const Interval& interval) { return (interval.min + interval.max) / 2; }

/// Widens `extent` so that it contains `value`. NaN and infinity are ignored.
inline void include(std::optional<Interval>& extent, double value) {
  if (!std::isfinite(value)) return;
  extent = extent ? Interval{std::min(extent->min, value), std::max(extent->max, value)}
                  : Interval{value, value};
}

/// Chooses the interval that a plot's axis shows, with hysteresis so that noise does not shake the
/// plot. The interval changes only when the data leave it or fill less than half of it.
class SteadyAxis {
 public:
  /// Shows `at_first` until there are data.
  explicit SteadyAxis(const Interval& at_first = {0, 1}) : shown_(at_first) {}

  /// Returns the interval to show for data that span `data`. A new interval is 20% longer than the
  /// data, or than `least_length` if that is longer.
  Interval follow(const std::optional<Interval>& data, double least_length) {
    if (data) {
      const double needed = std::max(length_of(*data), least_length);
      if (data->min < shown_.min || data->max > shown_.max || 2 * needed < length_of(shown_) ||
          !started_) {
        shown_ = {middle_of(*data) - 0.6 * needed, middle_of(*data) + 0.6 * needed};
      }
      started_ = true;
    }
    return shown_;
  }

 private:
  Interval shown_;
  bool started_ = false;
};

/// Returns the same angle in the interval from 0° up to 360°.
inline double wrapped_deg(double angle_deg) {
  return angle_deg - 360 * std::floor(angle_deg / 360);
}

/// Returns the width of a hue window, which may wrap through 0°.
inline double span_deg(const Interval& window) {
  return window.max >= window.min ? window.max - window.min : window.max - window.min + 360;
}

/// Maps hues to positions from 0 to 1 along a slider or an axis. The colour wheel is cut opposite
/// the laser's hue, so that a hue window around the laser is drawn in one piece.
struct HueBand {
  double start_deg;

  static HueBand around(double laser_deg) { return {60 * std::round(laser_deg / 60) - 180}; }

  [[nodiscard]] double fraction_of(double hue_deg) const {
    return wrapped_deg(hue_deg - start_deg) / 360;
  }
  [[nodiscard]] double hue_at(double fraction) const {
    return wrapped_deg(start_deg + 360 * fraction);
  }
};

inline bool lies_in(const Interval& interval, double value) {
  return value >= interval.min && value <= interval.max;
}
/// Returns the greatest magnitude of any value in the interval.
inline double largest_of(const Interval& interval) {
  return std::max(std::abs(interval.min), std::abs(interval.max));
}

}  // namespace rangeline::ui
