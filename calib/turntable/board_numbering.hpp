#pragma once

#include "calib/turntable/board_turn.hpp"

/// A board's marks may be numbered from another corner in each view, and a view may show any part
/// of a chessboard. These functions find the numbering under which the board turns about one axis.
namespace rangeline::calib {

/// A board's motion on a turntable.
struct BoardMotion {
  TableAxis axis;
  Eigen::Isometry3d at_zero;  ///< The board's pose in the optical frame at the angle 0.
  Board board;                ///< Its grid is the one on which that pose is centred.

  [[nodiscard]] Eigen::Isometry3d pose_at(double angle_rad) const {
    return Eigen::Translation3d(axis.origin_m) * Eigen::AngleAxisd(angle_rad, axis.direction) *
           Eigen::Translation3d(-axis.origin_m) * at_zero;
  }
};

/// A view whose marks are numbered as the motion's board is.
struct NumberedView {
  std::size_t index = 0;  ///< In the list of all views.
  std::vector<Mark> marks;
  double angle_rad = 0;  ///< It counts on beyond a full turn.
};

/// Takes an axis from each of many pairs of views, and returns the one that the most views agree
/// with. Returns nothing if no two views differ by a turn.
std::optional<BoardMotion> consensus_board_motion(const std::vector<TurningBoard>& views,
                                                  const Board& board);

/// Returns the views that agree with the motion. Where the board's symmetry allows several angles,
/// the one that continues the motion is taken.
std::vector<NumberedView> numbered_views(const std::vector<TurningBoard>& views,
                                         const BoardMotion& motion);

}  // namespace rangeline::calib
