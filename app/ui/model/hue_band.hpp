#pragma once

#include <cmath>

#include "rangeline/settings.hpp"

namespace rangeline::ui {

/// An angle brought into 0 to 360.
inline double wrapped_deg(double angle_deg) {
  return angle_deg - 360 * std::floor(angle_deg / 360);
}

/// The degrees in a hue window, which may wrap through 0.
inline double span_deg(const Interval& window) {
  return window.max >= window.min ? window.max - window.min : window.max - window.min + 360;
}

/// The colour wheel cut open opposite the laser's colour, so that the usual window is in one piece.
struct HueBand {
  double start_deg;

  static HueBand around(double laser_deg) { return {60 * std::round(laser_deg / 60) - 180}; }

  [[nodiscard]] double share_of(double hue_deg) const {
    return wrapped_deg(hue_deg - start_deg) / 360;
  }
  [[nodiscard]] double hue_at(double share) const { return wrapped_deg(start_deg + 360 * share); }
};

}  // namespace rangeline::ui
