#pragma once

#include <optional>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/fit/laser_planes.hpp"

/// Groups the pictures that show one pose of the board, such as one for each laser and a dark one.
namespace rangeline::calib {

/// A picture may be exposed for its stripe alone, and then shows no board. For each such picture,
/// this returns the index of the view whose board it belongs to, going by the order of the
/// pictures. Two orders are recognised. In one, each pose has a run of pictures, with the board's
/// picture always at the same place in the run. In the other, all the boards' pictures come first
/// or last, and each laser's pictures follow the same order of poses. If stray or missing
/// pictures leave the pairing in doubt, no picture gets a board.
std::vector<std::optional<std::size_t>> boards_by_order(const std::vector<BoardView>& views);

/// For each view, returns the index of the view that represents its pose, or nothing if its pose is
/// not known. Among the views of one pose, that is the one with the most board marks.
std::vector<std::optional<std::size_t>> group_by_pose(const std::vector<BoardView>& views);

/// Returns the straight stripes on the bundle's boards, from all the pictures of each board's pose.
std::vector<BoardLine> lines_on_boards(const Bundle& bundle, const std::vector<BoardView>& views,
                                       const std::vector<std::optional<std::size_t>>& groups);

}  // namespace rangeline::calib
