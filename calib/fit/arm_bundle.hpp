#pragma once

#include <vector>

#include "calib/fit/bundle.hpp"
#include "calib/fit/hand_eye.hpp"

/// Bundle adjustment for a camera on an arm. It fits the camera's pose on the flange, the board's
/// pose in the base and perhaps the lens to the marks' pixels. No arm is exact, so each of its
/// poses gets a correction too, which is weighted by how much the poses turn out to scatter.
namespace rangeline::calib {

/// One standard deviation of a pose.
struct PoseSigma {
  double position_m = 0;
  double rotation_rad = 0;
};

struct ArmBundle {
  /// The lens, whether it is free, and the boards, whose marks must be numbered alike in all views.
  Bundle boards;
  /// The flange's pose in the base as the arm gave it, for each view by Surface::view.
  std::vector<Eigen::Isometry3d> flanges;
  HandEye hand_eye;
  bool fits_board_scale = false;
  PoseSigma arm_scatter{0.0005, 0.002};  ///< For each axis.
};

struct HandEyeSigmas {
  PoseSigma camera;  ///< Over all three axes together.
  double board_scale = 0;
};

/// Refines the bundle from its present values, and estimates the arm's scatter.
HandEyeSigmas adjust_arm(ArmBundle& bundle);

/// The RMS distance between a board's marks as the camera alone places them, and as the arm's pose
/// and the bundle do.
double board_error_m(const ArmBundle& bundle, const Surface& board);

/// The outcome of fits that each leave out some views.
struct ArmCrossCheck {
  std::vector<double> held_out_m;  ///< Each board's board_error_m() under a fit made without it.
  PoseSigma camera;                ///< The jackknife's estimate.
  /// The jackknife's estimate for a point on the board, as the camera places it on the flange. With
  /// a free lens this is less than `camera` suggests, since a shift of the principal point and a
  /// turn of the camera nearly cancel.
  double point_sigma_m = 0;
};
ArmCrossCheck cross_check(const ArmBundle& bundle);

}  // namespace rangeline::calib
