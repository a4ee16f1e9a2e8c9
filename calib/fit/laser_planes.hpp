#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/fit/stripe_line.hpp"
#include "calib/model/laser_finder.hpp"

/// Sorts the straight stripes on a set of boards into the planes of the lasers that drew them. It
/// does not rely on the order of the stripes, which swap sides where two sheets of light cross.
namespace rangeline::calib {

/// A straight stripe on a board, whose laser is not known yet.
struct BoardLine {
  PlacedLine placed;
  LaserObservation seen;    ///< The points near this line, with their hue and `turn` name.
  std::size_t board = 0;    ///< The index in Bundle::surfaces.
  std::size_t picture = 0;  ///< The index of the first view that shows it.
};

/// Appends the straight stripes that an observation has on one of the bundle's boards. A line that
/// is in `lines` already, from another picture or another search, is kept only once.
void add_lines_on_board(const LaserObservation& seen, const Bundle& bundle, std::size_t board,
                        std::size_t picture, std::vector<BoardLine>& lines);

/// A laser that the lines show.
struct FoundLaser {
  Eigen::Vector3d plane;  ///< As normal / distance.
  std::optional<double> hue_deg;
  std::string turn;                     ///< The name of the only laser that was on, if known.
  std::vector<const BoardLine*> lines;  ///< At most one on each board.

  /// Whether a line has this laser's colour, and was seen while this laser was on.
  [[nodiscard]] bool may_have_drawn(const BoardLine& line) const {
    return line.seen.hue_deg == hue_deg && line.seen.turn == turn;
  }
};

/// Two lines of different lasers may be coplanar by chance, so a laser needs this many boards.
inline constexpr std::size_t least_boards_of_laser = 3;

/// Returns the lasers that the lines show, the best supported first. They point into `lines`, which
/// must be in the order of their boards. `square_m` is the step of the boards' pattern.
std::vector<FoundLaser> find_lasers(const std::vector<BoardLine>& lines, const Bundle& bundle,
                                    double square_m);

/// Returns the lines with which a laser's plane agrees, the best one on each board.
std::vector<const BoardLine*> lines_of(const FoundLaser& laser,
                                       const std::vector<BoardLine>& lines);

/// A stripe that lies on several boards but is the same line in each picture, so it gives no plane.
struct SteadyLine {
  std::size_t boards = 0;
  bool upright = false;  ///< Whether it is nearer to vertical than to horizontal in the picture.
  /// Whether the boards' distances differ along it. If so, its plane passes through the lens.
  bool through_lens = false;
};

/// Looks for a SteadyLine among the lines that belong to none of the lasers.
std::optional<SteadyLine> find_steady_line(const std::vector<BoardLine>& lines,
                                           const std::vector<FoundLaser>& lasers,
                                           const Bundle& bundle);

}  // namespace rangeline::calib
