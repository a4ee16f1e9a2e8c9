// A detector may number a board's marks from any corner. These functions give the marks of all
// views the same coordinates on the board.
#include "calib/board/board_frame.hpp"

#include <algorithm>

namespace rangeline::calib {
namespace {

/// The size of the rectangle around all the marks.
Eigen::Vector2d pattern_extent_m(const Board& board) {
  return {board.position_m(board.grid.columns - 1, 1).x(),
          board.position_m(0, board.grid.rows - 1).y()};
}

/// Whether the marks' x and y axes appear in the picture as in a mirror.
bool appears_mirrored(const std::vector<Mark>& marks) {
  Eigen::Vector2d middle_m = Eigen::Vector2d::Zero();
  for (const Mark& mark : marks) middle_m += mark.on_board_m / static_cast<double>(marks.size());
  Eigen::Matrix2d covariance = Eigen::Matrix2d::Zero();
  for (const Mark& mark : marks)
    covariance += mark.pixel * (mark.on_board_m - middle_m).transpose();
  return covariance.determinant() < 0;
}

}  // namespace

BoardSymmetry symmetry_of(const Board& board) {
  const Eigen::Vector2d extent_m = pattern_extent_m(board);
  return std::abs(extent_m.x() - extent_m.y()) < board.square_m / 2 ? BoardSymmetry::quarter_turn
                                                                    : BoardSymmetry::half_turn;
}

std::vector<Mark> centred_marks(const BoardObservation& seen, Board board) {
  board.grid = seen.grid;
  const Eigen::Vector2d extent_m = pattern_extent_m(board);
  std::vector<Mark> marks = seen.marks;
  for (Mark& mark : marks) {
    mark.on_board_m -= extent_m / 2;
    if (extent_m.y() > extent_m.x()) mark.on_board_m.reverseInPlace();
  }
  if (appears_mirrored(marks)) {
    for (Mark& mark : marks) mark.on_board_m.y() *= -1;
  }
  return marks;
}

void renumber_towards(const Eigen::Isometry3d& expected, const Board& board, bool is_whole,
                      Surface& surface) {
  const auto in_space = [](const Eigen::Vector2d& at) {
    return Eigen::Vector3d(at.x(), at.y(), 0);
  };
  const Eigen::Isometry3d gap = expected.inverse() * surface.pose.transform();
  Eigen::Isometry3d new_from_old(nearest_symmetric_turn(
      gap.linear(), is_whole ? symmetry_of(board) : BoardSymmetry::quarter_turn));
  if (!is_whole) {
    const Eigen::Vector2d extent_m = pattern_extent_m(board);
    const Eigen::Vector3d corner_m = in_space({extent_m.maxCoeff(), extent_m.minCoeff()}) / 2;
    // Find the shift nearest to the gap's that puts one mark, and so all, on the board's grid.
    const Eigen::Vector3d from_corner_m =
        new_from_old * in_space(surface.marks.front().on_board_m) - corner_m;
    const Eigen::Vector2d squares = (from_corner_m + gap.translation()).head<2>() / board.square_m;
    new_from_old.translation() = board.square_m * in_space(squares.array().round()) - from_corner_m;
  }
  for (Mark& mark : surface.marks)
    mark.on_board_m = (new_from_old * in_space(mark.on_board_m)).head<2>();
  surface.pose = Pose::of(surface.pose.transform() * new_from_old.inverse());
}

}  // namespace rangeline::calib
