#pragma once

#include "core/sweep/join/overlap.hpp"
#include "core/sweep/join/turntable_scene.hpp"

namespace rangeline::joining {

/// The indices of a motion's unknowns. Shifts and tilts are along the cloud's axes at angle 0, so x
/// is across the camera's view and y is along it. Run r's start has the index `first_start + r`.
enum Unknown : Eigen::Index { shift_x, shift_y, shift_z, tilt_x, tilt_y, step_scale, first_start };

struct FitOptions {
  int iterations = 0;
  /// At first, surfaces attract each other over about this distance. It then shrinks to the noise.
  double capture_m = 0;
  /// These unknowns are set to their calibrated values.
  std::vector<Eigen::Index> held;
};

struct MotionFit {
  TableMotion motion;
  /// The unknowns that the data do not determine, as long as all the others are free.
  std::vector<Eigen::Index> unsettled;
  /// Those of the axis and the step that should keep their calibrated values, since they are not
  /// settled or differ from them by no more than their errors.
  std::vector<Eigen::Index> insignificant;
};

/// Minimises the point-to-plane distances between the passes, and the heights of the table's
/// points, by iteratively reweighted least squares. The calibration is the prior for the axis and
/// the step, and `start` is that for the runs' starting angles.
MotionFit fit_motion(const Overlap& overlap, const TablePoints& table,
                     const TableMotion& calibrated, const TableMotion& start,
                     const FitOptions& options, const SweepStage& stage = {});

}  // namespace rangeline::joining
