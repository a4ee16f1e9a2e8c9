#pragma once

#include <optional>
#include <vector>

#include "calib/board/board_views.hpp"
#include "calib/fit/laser_planes.hpp"

/// Groups the pictures that show one pose of the board, such as one for each laser and a dark one.
namespace rangeline::calib {

/// A picture may be exposed for its stripe alone, and then shows no board. For each such picture,
/// this returns the index of the view whose board it belongs to, going by their order. Each board
/// may come before, between or after its stripes. Or all the boards come first or last, and the
/// stripes follow the same order of poses, laser after laser.
std::vector<std::optional<std::size_t>> boards_by_order(const std::vector<BoardView>& views);

/// For each view, returns the index of the view that stands for its pose, or nothing if its pose is
/// not known. That is the view of the pose in which the most marks were found.
std::vector<std::optional<std::size_t>> group_by_pose(const std::vector<BoardView>& views);

/// Returns the straight stripes on the bundle's boards, from all the pictures of each board's pose.
std::vector<BoardLine> lines_on_boards(const Bundle& bundle, const std::vector<BoardView>& views,
                                       const std::vector<std::optional<std::size_t>>& groups);

}  // namespace rangeline::calib
