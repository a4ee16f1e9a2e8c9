#include "calib/board/board.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {

Eigen::Vector2d Board::position_m(int column, int row) const {
  const int steps = pattern == Pattern::acircles ? 2 * column + row % 2 : column;
  return square_m * Eigen::Vector2d(steps, row);
}

Grid parse_grid(std::string_view text) {
  const std::string lower = to_lower(text);
  const auto counts = split(lower, 'x');
  if (counts.size() != 2)
    throw Error(fmt::format("'{}' is not a count of corners such as 9x6", text));
  return {static_cast<int>(parse_integer(counts[0], 3, 50)),
          static_cast<int>(parse_integer(counts[1], 3, 50))};
}

double parse_square_m(std::string_view text) {
  const double square_m = parse_length_m(text);
  if (square_m < 0.0002 || square_m > 0.5) {
    throw Error(fmt::format(
        "'{}' is {:g} m, but a square must measure 0.2mm to 50cm. Give its unit, as in 25mm", text,
        square_m));
  }
  return square_m;
}

std::string grid_text(Grid grid) { return fmt::format("{}x{}", grid.columns, grid.rows); }

std::string describe(const Board& board) {
  if (board.pattern == Pattern::chessboard) {
    return fmt::format("chessboard of {} inner corners", grid_text(board.grid));
  }
  return fmt::format("{}grid of {} circles", board.pattern == Pattern::acircles ? "staggered " : "",
                     grid_text(board.grid));
}

}  // namespace rangeline::calib
