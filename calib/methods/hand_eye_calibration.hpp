#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <vector>

#include "calib/board/board_views.hpp"

namespace rangeline::calib {

/// A picture of the board, with the pose that the arm gave for it.
struct ArmView {
  BoardView picture;
  std::optional<Eigen::Isometry3d> base_from_flange;
};

/// Returns the stamp's pose as a transform.
std::optional<Eigen::Isometry3d> flange_pose_of(const Stamp& stamp);

/// Whether two poses of the flange are the same, as nearly as an arm holds still.
bool is_same_flange_pose(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b);

/// Finds the camera's pose on an arm's flange from views of a fixed board, and the lens too if the
/// options have none. The views must be in the source's order, including any without a board or a
/// pose. Throws an Error as with_known_lens() does.
Report calibrate_hand_eye(const std::vector<ArmView>& views, const Board& board,
                          const CalibrationOptions& options);

}  // namespace rangeline::calib
