#pragma once

#include <optional>

#include "calib/board/board.hpp"

namespace rangeline::calib {

/// What the user says about the things on a turntable. Every part is optional.
struct TurntableOptions {
  /// A board that lies, leans or stands on the table. Without one, any marks are tracked.
  std::optional<Board> board;
  /// How far the board's lowest corners are above the table. For a board that lies flat, this is
  /// its thickness.
  std::optional<double> board_height_m;
  /// The distance from the lens to the middle of the table. It gives the scale if there is neither
  /// a board nor a stripe.
  std::optional<double> distance_m;
  /// The step by which rangeline itself turns the table for this calibration. The measured step is
  /// then only checked against it, and the rig keeps the step that it has for scans.
  std::optional<double> commanded_step_deg;
};

}  // namespace rangeline::calib
