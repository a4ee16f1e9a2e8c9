#pragma once

#include <optional>

#include "calib/turntable/mark_tracker.hpp"

namespace rangeline::calib {

/// The motion that the marks show over a short arc.
struct MarkMotion {
  MarkTracker tracker;  ///< It has followed the marks briefly, and is ready to go on.
  /// If the marks repeat around the axis, this is the next larger step that fits them as well.
  std::optional<double> rival_step_deg;
};

/// Tries several guesses, and returns the one under which the most marks can be followed. Returns
/// nothing if no marks turn about one axis.
std::optional<MarkMotion> find_mark_motion(const TurnPictures& pictures);

}  // namespace rangeline::calib
