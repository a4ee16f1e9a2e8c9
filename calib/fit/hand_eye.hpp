#pragma once

#include <Eigen/Geometry>
#include <limits>
#include <vector>

#include "rangeline/rig.hpp"

/// The geometry of a camera on an arm that looks at a fixed board. In every view,
///
/// base_from_flange · flange_from_camera · camera_from_board = base_from_board.
///
/// A board's frame has its origin in the middle of the pattern, and z pointing away from the
/// camera.
namespace rangeline::calib {

/// The unknowns of a hand-eye calibration.
struct HandEye {
  Eigen::Isometry3d flange_from_camera = Eigen::Isometry3d::Identity();
  Eigen::Isometry3d base_from_board = Eigen::Isometry3d::Identity();
  /// The board's size as the arm measures it, over the size that the user stated.
  double board_scale = 1;

  /// Where the camera should see the board at this pose of the arm. The translation is that of a
  /// board of the stated size which looks the same, as perspective-n-point would give it.
  [[nodiscard]] Eigen::Isometry3d camera_from_board(
      const Eigen::Isometry3d& base_from_flange) const;
};

/// One stop of the arm: its pose, and the board's pose in the picture taken there.
struct Station {
  Eigen::Isometry3d base_from_flange;
  Eigen::Isometry3d camera_from_board;
};

/// A pattern looks the same after a half turn, and a square one after a quarter turn. So its
/// corners may be numbered differently in each view.
enum class BoardSymmetry : std::uint8_t { half_turn = 2, quarter_turn = 4 };

/// Of the turns about z that the symmetry allows, returns the one nearest to `rotation`.
Eigen::Matrix3d nearest_symmetric_turn(const Eigen::Matrix3d& rotation, BoardSymmetry symmetry);

/// How far the board lies from where `hand_eye` expects it, however its corners are numbered. It
/// combines the angle in radians and the shift as a share of the distance.
double station_error(const HandEye& hand_eye, const Station& station, BoardSymmetry symmetry);

/// A first solution, on which the most stations agree. Errors are as from station_error().
struct HandEyeConsensus {
  HandEye hand_eye;
  /// The mean of a robust loss over all stations. It is near 0 if they all agree, and each station
  /// that does not adds about 10 to the sum.
  double cost = std::numeric_limits<double>::infinity();
  /// A station with a larger error is an outlier. It is 0 if the stations agree on nothing.
  double inlier_limit = 0;
};

/// Solves for the hand-eye transform and the board's scale. Up to half of the stations may be
/// wrong.
HandEyeConsensus find_hand_eye_consensus(const std::vector<Station>& stations,
                                         BoardSymmetry symmetry);

/// How widely the flange turns: the RMS angle by which a direction on it swings, for the direction
/// that swings least and for the one that swings most. With turns about one axis, the least is 0.
struct TurnSpread {
  double least_deg = 0;
  double most_deg = 0;
};
TurnSpread turn_spread_of(const std::vector<Eigen::Isometry3d>& flanges);

/// The inverse of robot_from_optical(), rounded to keep the rig file readable.
Mounting mounting_at(const Eigen::Isometry3d& flange_from_camera);

}  // namespace rangeline::calib
