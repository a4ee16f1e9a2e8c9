#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

/// The description of a calibration board, and printable pages of it.
namespace rangeline::calib {

/// `acircles` is OpenCV's asymmetric grid. The circles of a row are twice Board::square_m apart,
/// and the odd rows are shifted by half of that distance.
enum class Pattern : std::uint8_t { chessboard, circles, acircles };
inline constexpr std::array<std::string_view, 3> pattern_names{"chessboard", "circles", "acircles"};

/// A count of inner corners, or of circles.
struct Grid {
  int columns = 9;
  int rows = 6;

  [[nodiscard]] int count() const { return columns * rows; }
  /// The same grid with the larger count first.
  [[nodiscard]] Grid landscape() const { return columns >= rows ? *this : Grid{rows, columns}; }
  friend auto operator<=>(const Grid&, const Grid&) = default;
};

struct Board {
  Pattern pattern = Pattern::chessboard;
  Grid grid;
  double square_m = 0.025;  ///< A square's side, or the step between rows of circles.

  /// The position of an inner corner or a circle's centre, relative to that in column 0 and row 0.
  [[nodiscard]] Eigen::Vector2d position_m(int column, int row) const;
};

/// Parses a count such as "9x6". Throws an Error if the text is no such count.
Grid parse_grid(std::string_view text);
/// Parses a square's size, such as "25mm". Throws an Error if the size is not plausible.
double parse_square_m(std::string_view text);

std::string grid_text(Grid grid);
/// Describes the board for a message, as in "chessboard of 9x6 inner corners".
std::string describe(const Board& board);

/// `automatic` is the smallest size from A4 to A0 that the board fits on.
enum class Paper : std::uint8_t { automatic, a4, letter, a3, tabloid, a2, a1, a0 };
inline constexpr std::array<std::string_view, 8> paper_names{"auto",    "a4", "letter", "a3",
                                                             "tabloid", "a2", "a1",     "a0"};

/// Returns the paper that will be used. If the board does not fit, it throws an Error that names a
/// size of square that would.
Paper paper_for(const Board& board, Paper asked);

/// These return the contents of a file with one page: the board, true to scale, with a ruler to
/// check the print by and the options that describe the board.
std::string board_pdf(const Board& board, Paper paper);
std::string board_svg(const Board& board, Paper paper);

/// The board as options of `calibrate board`, such as "--board 9x6 --square 25mm".
std::string board_options_text(const Board& board);

}  // namespace rangeline::calib
