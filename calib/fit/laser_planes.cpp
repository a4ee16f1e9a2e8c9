#include "calib/fit/laser_planes.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;
using LinePointers = std::vector<const BoardLine*>;

LinePointers pointers_to(const std::vector<BoardLine>& lines) {
  LinePointers pointers;
  for (const BoardLine& line : lines) pointers.push_back(&line);
  return pointers;
}

/// Ranks two detections of the same line. The better one is that whose scan lines cross it closer
/// to a right angle. In a tie, it is the one with more points.
std::pair<bool, double> quality_of(const BoardLine& found) {
  const StripeLine& line = found.placed.line;
  const Vector3d run = (line.last_ray - line.first_ray).cwiseAbs();
  return {(run.y() > run.x()) == found.seen.upright, line.weight};
}

/// Whether a line runs over the pattern. It then lies on the board and not on the background.
bool crosses_pattern(const BoardLine& found, const Bundle& bundle) {
  const Surface& board = bundle.surfaces[found.board];
  Eigen::AlignedBox2d pattern;
  for (const Mark& mark : board.marks) pattern.extend(mark.on_board_m);
  return std::ranges::count_if(found.placed.line.samples, [&](const Pixel& pixel) {
           const auto ray = unproject(bundle.optics.lens, pixel);
           return ray && pattern.contains(position_on_board_m(*ray, board.pose));
         }) >= 2;
}

/// Whether a line follows the edges of a row or a column of squares, as a colour fringe does.
bool follows_the_grid(const BoardLine& found, const Bundle& bundle, double square_m) {
  constexpr double tolerance_squares = 0.12;
  const Pose& pose = bundle.surfaces[found.board].pose;
  const Eigen::Array2d first = position_on_board_m(found.placed.line.first_ray, pose) / square_m;
  const Eigen::Array2d last = position_on_board_m(found.placed.line.last_ray, pose) / square_m;
  return ((first - first.round()).abs().max((last - first.round()).abs()) < tolerance_squares)
      .any();
}

/// Whether a supposed laser's lines are really features of the board's printed pattern.
bool is_part_of_the_print(const FoundLaser& laser, const Bundle& bundle, double square_m) {
  std::vector<Surface> boards;
  std::vector<PlacedLine> lines;
  std::size_t on_grid = 0;
  for (const BoardLine* line : laser.lines) {
    boards.push_back(bundle.surfaces[line->board]);
    lines.push_back(line->placed);
    if (follows_the_grid(*line, bundle, square_m)) ++on_grid;
  }
  return 4 * on_grid > 3 * lines.size() || views_of_a_printed_line(boards, lines) > 0;
}

/// Whether the lines give a plane even if any one of them is left out. A line that keeps its place
/// in the picture, together with one stray line, does not.
bool confirm_each_other(const LinePointers& lines) {
  return lines.size() >= least_boards_of_laser &&
         std::ranges::all_of(lines, [&](const BoardLine* out) {
           return std::ranges::any_of(lines, [&](const BoardLine* a) {
             return a != out && std::ranges::any_of(lines, [&](const BoardLine* b) {
                      return b != out && are_distinct_lines(a->placed.line, b->placed.line);
                    });
           });
         });
}

/// Gives the laser the best line on each board, and returns their total agreement. The candidates
/// must be in the order of their boards.
double gather(FoundLaser& laser, const LinePointers& candidates) {
  laser.lines.clear();
  double support = 0;
  double on_this_board = 0;
  for (const BoardLine* line : candidates) {
    const double own = laser.may_have_drawn(*line) ? agreement(laser.plane, line->placed) : 0;
    if (own == 0) continue;
    if (!laser.lines.empty() && laser.lines.back()->board == line->board) {
      if (own <= on_this_board) continue;
      support -= on_this_board;
      laser.lines.pop_back();
    }
    laser.lines.push_back(line);
    support += on_this_board = own;
  }
  return support;
}

/// Tries the plane through every pair of lines that one laser may have drawn on two boards. Returns
/// the one with the most support, refitted to all its lines.
std::optional<FoundLaser> best_laser(const LinePointers& candidates) {
  std::optional<FoundLaser> best;
  double most = 0;
  for (const BoardLine* a : candidates) {
    FoundLaser laser{.hue_deg = a->seen.hue_deg, .turn = a->seen.turn};
    for (const BoardLine* b : candidates) {
      if (b->board >= a->board) break;
      if (!laser.may_have_drawn(*b) || !are_distinct_lines(a->placed.line, b->placed.line))
        continue;
      laser.plane = plane_through({&a->placed, &b->placed});
      if (agreement(laser.plane, a->placed) == 0 || agreement(laser.plane, b->placed) == 0)
        continue;
      const double support = gather(laser, candidates);
      if (support <= most || !confirm_each_other(laser.lines)) continue;
      best = laser;
      most = support;
    }
  }
  constexpr int refits = 2;
  for (int round = 0; best && round < refits; ++round) {
    FoundLaser refitted = *best;
    std::vector<const PlacedLine*> placed;
    for (const BoardLine* line : best->lines) placed.push_back(&line->placed);
    refitted.plane = plane_through(placed);
    gather(refitted, candidates);
    if (refitted.lines.size() >= best->lines.size()) best = refitted;
  }
  return best;
}

/// Whether a line is at or right beside a laser's stripe, as its glow or a bent end of it is.
bool is_explained_by(const FoundLaser& laser, const BoardLine& line) {
  return line.seen.turn == laser.turn &&
         angle_from_line(laser.plane - line.placed.surface, line.placed.line) <
             (laser.may_have_drawn(line) ? 2 : 1) * agreement_rad;
}

}  // namespace

void add_lines_on_board(const LaserObservation& seen, const Bundle& bundle, std::size_t board,
                        std::size_t picture, std::vector<BoardLine>& lines) {
  // Each laser may also draw a line on the background, beside the board.
  constexpr std::size_t most_lines = 2 * Laser::most;
  constexpr double least_weight = 5;
  constexpr double same_line_rad = 1.5 * agreement_rad;
  const Surface& surface = bundle.surfaces[board];
  const LaserObservation no_points{
      .upright = seen.upright, .hue_deg = seen.hue_deg, .turn = seen.turn};
  LaserObservation rest = seen;
  for (std::size_t count = 0; count < most_lines; ++count) {
    const auto line = stripe_on_board(rest.points, surface, bundle.optics.lens);
    if (!line || line->weight < least_weight) return;
    BoardLine found{{*line, surface.pose.plane()}, no_points, board, picture};
    const LaserObservation all = std::exchange(rest, no_points);
    for (std::size_t i = 0; i < all.points.size(); ++i) {
      const auto ray = unproject(bundle.optics.lens, all.points[i]);
      const bool is_near =
          ray && angle_from_line(line->first_ray.cross(line->last_ray), *ray) < same_line_rad;
      (is_near ? found.seen : rest).add_point_of(all, i);
    }
    const auto same = std::ranges::find_if(lines, [&](const BoardLine& other) {
      return other.board == board && other.seen.turn == seen.turn &&
             angle_between(other.placed.line, *line) < agreement_rad;
    });
    if (same == lines.end()) {
      lines.push_back(std::move(found));
    } else if (quality_of(found) > quality_of(*same)) {
      found.picture = same->picture;
      *same = std::move(found);
    }
  }
}

std::vector<FoundLaser> find_lasers(const std::vector<BoardLine>& lines, const Bundle& bundle,
                                    double square_m) {
  std::vector<FoundLaser> lasers;
  LinePointers rest = pointers_to(lines);
  // Some of the planes may turn out to come from the board's printed pattern, or to fit by chance.
  constexpr std::size_t most_planes = 3 * Laser::most;
  for (std::size_t count = 0; count < most_planes; ++count) {
    const std::optional<FoundLaser> laser = best_laser(rest);
    if (!laser) break;
    std::erase_if(rest, [&](const BoardLine* line) { return is_explained_by(*laser, *line); });
    if (!is_part_of_the_print(*laser, bundle, square_m)) lasers.push_back(*laser);
  }
  // The more lines there are to choose from, the more of them fit some plane by chance. A plane
  // that rests on few boards must therefore have enough lines on the pattern. The number needed
  // grows with the number of lines on the pattern that no plane explains.
  constexpr std::size_t boards_beyond_chance = 6;
  constexpr std::size_t strays_per_board = 6;
  const auto on_pattern = [&](const LinePointers& some) {
    return static_cast<std::size_t>(std::ranges::count_if(
        some, [&](const BoardLine* line) { return crosses_pattern(*line, bundle); }));
  };
  const std::size_t needed = least_boards_of_laser + on_pattern(rest) / strays_per_board;
  std::erase_if(lasers, [&](const FoundLaser& laser) {
    return laser.lines.size() < boards_beyond_chance && on_pattern(laser.lines) < needed;
  });
  return lasers;
}

std::vector<const BoardLine*> lines_of(const FoundLaser& laser,
                                       const std::vector<BoardLine>& lines) {
  FoundLaser gathered = laser;
  gather(gathered, pointers_to(lines));
  return gathered.lines;
}

std::optional<SteadyLine> find_steady_line(const std::vector<BoardLine>& lines,
                                           const std::vector<FoundLaser>& lasers,
                                           const Bundle& bundle) {
  constexpr double least_depth_ratio = 1.15;
  LinePointers rest = pointers_to(lines);
  std::erase_if(rest, [&](const BoardLine* line) {
    return !crosses_pattern(*line, bundle) ||
           std::ranges::any_of(
               lasers, [&](const FoundLaser& laser) { return is_explained_by(laser, *line); });
  });
  SteadyLine best;
  for (const BoardLine* line : rest) {
    const Vector3d middle = (line->placed.line.first_ray + line->placed.line.last_ray) / 2;
    std::vector<double> inverse_depths;
    for (const BoardLine* other : rest) {
      if (angle_between(line->placed.line, other->placed.line) < 2 * agreement_rad)
        inverse_depths.push_back(other->placed.surface.dot(middle));
    }
    if (inverse_depths.size() <= best.boards) continue;
    const auto [farthest, nearest] = std::ranges::minmax(inverse_depths);
    best = {inverse_depths.size(), line->seen.upright, nearest > least_depth_ratio * farthest};
  }
  // Among many stray lines, a few coincide by chance.
  const bool stands_out = best.boards >= least_boards_of_laser && 4 * best.boards >= rest.size();
  return stands_out ? std::optional(best) : std::nullopt;
}

}  // namespace rangeline::calib
