#pragma once

#include <cstdint>
#include <vector>

namespace rangeline::calib {

/// The table's angle in one frame. Angles count on beyond a full turn.
struct FrameAngle {
  std::int64_t number = 0;
  double angle_deg = 0;
};

/// The even motion that fits a table's angles.
struct StepFit {
  double step_deg = 0;     ///< From one frame to the next.
  double sigma_deg = 0;    ///< The standard error of the step.
  double scatter_deg = 0;  ///< The RMS of the angles about the even motion.
  /// The frames before which the table paused or jumped, or before which frames are missing.
  std::vector<std::int64_t> breaks;
  bool is_even = false;  ///< Whether one step describes the motion at all.
};

/// Fits one slope to the angles, with an offset for each stretch between two breaks. Of several
/// frames at one angle, the first counts, as for a scanner that stands while its lasers take turns.
StepFit fit_step(const std::vector<FrameAngle>& angles);

}  // namespace rangeline::calib
