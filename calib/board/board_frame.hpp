#pragma once

#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/fit/hand_eye.hpp"

/// The detector numbers a board's marks from any corner. These functions give the marks of all
/// views one frame on the board, as a method needs if it follows the board from view to view.
namespace rangeline::calib {

BoardSymmetry symmetry_of(const Board& board);

/// Returns the marks in a frame with its origin in the middle of the grid that was seen, x along
/// the longer side, and z away from the camera. Only the board's symmetry then remains open.
std::vector<Mark> centred_marks(const BoardObservation& seen, Board board);

/// Renumbers the centred marks of a posed board, so that its pose comes nearest to `expected`. If
/// the view shows only a part of the board, the marks may also move by whole squares.
void renumber_towards(const Eigen::Isometry3d& expected, const Board& board, bool is_whole,
                      Surface& surface);

}  // namespace rangeline::calib
