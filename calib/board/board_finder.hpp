#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/board/board.hpp"
#include "calib/laser_finder.hpp"
#include "rangeline/frame.hpp"

namespace rangeline::calib {

struct BoardSighting {
  /// What was seen. A chessboard is found whatever its count, and also when a part is cut off.
  Grid grid;
  std::vector<Mark> marks;  ///< None if no board was found.
  std::string why_not;

  [[nodiscard]] bool found() const { return !marks.empty(); }
};

/// Looks for the board past the stripe that was seen in the same frame.
BoardSighting find_board(const Frame& frame, const Board& board, const LaserSighting& laser);

/// Another pattern or count than `board`'s that the frame shows. It may take seconds.
std::optional<Board> other_board_in(const Frame& frame, const Board& board,
                                    std::optional<double> laser_hue_deg);

/// How far the board has moved between two sightings, from whichever end each is numbered.
double movement_px(const BoardSighting& a, const BoardSighting& b);

}  // namespace rangeline::calib
