#include "calib/turntable/table_top.hpp"

#include <fmt/format.h>

#include "core/base/angles.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// Heights from the stripe and from the marks are taken as equal within this share of the distance.
/// It allows for the error of a laser's plane.
constexpr double same_top_share = 0.006;

std::vector<double> sorted_heights_m(const MeasuredTurn& turn) {
  std::vector<double> heights_m;
  for (const TurningPoint& point : turn.points) heights_m.push_back(point.height_m);
  std::ranges::sort(heights_m);
  return heights_m;
}

/// The distance from the lens to the middle of what turns. Tolerances are shares of it.
double working_distance_m(const MeasuredTurn& turn) {
  return turn.axis.at_height(median(sorted_heights_m(turn))).norm();
}

/// Whether a surface is ruled out as the table's top, because marks lie below it. Marks on the rim
/// of a wide disc do not count, and neither do a few strays such as reflections.
bool has_marks_below(const MeasuredTurn& turn, double height_m, double radius_m) {
  constexpr double least_disc_share = 0.2;
  constexpr double thickest_disc_share = 0.12;
  constexpr double rim_share = 0.9;
  constexpr double stray_share = 0.05;
  const double distance_m = working_distance_m(turn);
  const auto below = std::ranges::count_if(turn.points, [&](const TurningPoint& point) {
    const double depth_m = height_m - point.height_m;
    const bool is_on_rim = radius_m > least_disc_share * distance_m &&
                           point.radius_m > rim_share * radius_m &&
                           depth_m < thickest_disc_share * distance_m;
    return depth_m > same_top_share * distance_m && !is_on_rim;
  });
  return static_cast<double>(below) > 1 + stray_share * static_cast<double>(turn.points.size());
}

/// Goes down from a surface for as long as it is the top of something that lies on a lower one.
/// Such a top has corners, and the lower surface shows between them. A floor shows only beyond the
/// table.
LevelSurface surface_beneath(const std::vector<LevelSurface>& surfaces, const LevelSurface& upper,
                             double most_drop_m) {
  constexpr double overlap_share = 0.95;
  for (const LevelSurface& lower : surfaces) {
    const double drop_m = upper.height_m - lower.height_m;
    if (upper.has_corners && drop_m > 0 && drop_m < most_drop_m &&
        lower.inner_radius_m < overlap_share * upper.outer_radius_m)
      return surface_beneath(surfaces, lower, most_drop_m - drop_m);
  }
  return upper;
}

/// Takes the highest level surface under the stripes that can be the table, or the surface that it
/// lies on. Returns nothing if the stripes add nothing to what the marks say.
std::optional<TableTop> top_from_stripes(const MeasuredTurn& turn,
                                         const std::vector<TurnStripe>& stripes, bool has_board) {
  constexpr double thickest_board_m = 0.012;
  constexpr double most_reach_share = 0.15;
  const double distance_m = working_distance_m(turn);
  const std::optional<double> marks_m = height_of_level_marks(turn);
  const double reach_m = std::ranges::max(turn.points, {}, &TurningPoint::radius_m).radius_m +
                         most_reach_share * distance_m;
  const std::vector<LevelSurface> surfaces = level_surfaces(stripes, turn.axis);
  for (const LevelSurface& surface : surfaces) {
    if (surface.height_m >= 0 || surface.inner_radius_m > reach_m ||
        has_marks_below(turn, surface.height_m, surface.outer_radius_m))
      continue;
    const double most_drop_m = has_board && marks_m ? thickest_board_m : distance_m;
    const bool carries_marks =
        marks_m && std::abs(*marks_m - surface.height_m) < same_top_share * distance_m;
    // A dark table may show its marks but no stripe, and the surface below is then the floor.
    if (marks_m && !carries_marks && *marks_m - surface.height_m > thickest_board_m) break;
    const double drop_m =
        surface.height_m - surface_beneath(surfaces, surface, most_drop_m).height_m;
    if (carries_marks && has_board && drop_m == 0) break;
    return TableTop{(carries_marks ? *marks_m : surface.height_m) - drop_m, "the stripe on it"};
  }
  return std::nullopt;
}

}  // namespace

void point_axis_up(MeasuredTurn& turn, const std::vector<TurnStripe>& stripes, const Rig& rig) {
  // A camera may look at a table from above or from the side, but not from below.
  constexpr double clear_elevation = 0.12;
  const std::vector<double> heights_m = sorted_heights_m(turn);
  const double clear_m = clear_elevation * working_distance_m(turn);
  const Eigen::Vector3d direction = turn.axis.direction;
  // The evidence is tried from the strongest to the weakest. A negative value means down.
  const auto upwardness = [&]() -> double {
    if (heights_m[heights_m.size() * 9 / 10] < -clear_m) return 1;
    if (heights_m[heights_m.size() / 10] > clear_m) return -1;
    const std::vector<LevelSurface> surfaces = level_surfaces(stripes, turn.axis);
    const auto nearest = std::ranges::min_element(surfaces, {}, &LevelSurface::inner_radius_m);
    if (nearest != surfaces.end() && nearest->inner_radius_m < turn.axis.origin_m.norm() / 3)
      return -nearest->height_m;
    if (const auto& earlier = rig.motion.turntable)
      return -direction.dot(Eigen::Vector3d(earlier->point_m.data()));
    constexpr double upright = 0.5;
    return std::abs(direction.y()) > upright ? -direction.y() : -median(heights_m);
  };
  if (upwardness() < 0) turn.reverse_axis();
}

std::optional<double> height_of_level_marks(const MeasuredTurn& turn) {
  constexpr std::size_t least_marks = 3;
  const double tolerance_m = same_top_share * working_distance_m(turn);
  std::vector<TurningPoint> level = turn.points;
  std::erase_if(level, [](const TurningPoint& point) { return !point.is_on_level_surface; });
  std::ranges::sort(level, {}, &TurningPoint::height_m);
  for (const TurningPoint& lowest : level) {
    double height_m = lowest.height_m;
    double radius_m = 0;
    std::vector<double> heights_m;
    for (int round = 0; round < 3; ++round) {
      heights_m.clear();
      for (const TurningPoint& point : level) {
        if (std::abs(point.height_m - height_m) > tolerance_m) continue;
        heights_m.push_back(point.height_m);
        radius_m = std::max(radius_m, point.radius_m);
      }
      height_m = median(heights_m);
    }
    if (heights_m.size() < std::max(least_marks, level.size() / 5)) continue;
    if (height_m >= 0 || has_marks_below(turn, height_m, radius_m)) break;
    return height_m;
  }
  return std::nullopt;
}

std::optional<TableTop> measured_table_top(const MeasuredTurn& turn,
                                           const std::vector<TurnStripe>& stripes,
                                           const TurntableOptions& given) {
  std::optional<TableTop> lit = top_from_stripes(turn, stripes, given.board.has_value());
  const std::optional<double> marks_m = height_of_level_marks(turn);
  if (given.board_height_m) {
    const double stated_m =
        marks_m.value_or(sorted_heights_m(turn).front()) - *given.board_height_m;
    if (!lit || std::abs(lit->height_m - stated_m) < same_top_share * working_distance_m(turn))
      return TableTop{stated_m, "the board and its stated height"};
    const double above_m = lit->height_m - stated_m;
    TableTop lower = above_m < 0 ? *lit : TableTop{stated_m, "the board and its stated height"};
    lower.assumption = fmt::format(
        "The stripe shows the table's top {} {} than --board-height says. The lower one is taken.",
        length_text(std::abs(above_m)), above_m < 0 ? "lower" : "higher");
    return lower;
  }
  if (lit || !marks_m) return lit;
  if (given.board) {
    return TableTop{*marks_m, "the board's printed face",
                    "The board is taken to have no thickness. If it is more than a sheet of paper, "
                    "give its thickness as --board-height.",
                    true, true};
  }
  return TableTop{*marks_m, "the level marks on it",
                  "The lowest level marks are taken to lie on the table itself."};
}

std::optional<TableTop> top_beside_board(const MeasuredTurn& board_turn, double face_height_m,
                                         const std::vector<TurningPoint>& marks) {
  constexpr std::size_t least_marks = 6;
  const double tolerance_m = same_top_share * working_distance_m(board_turn);
  std::vector<double> heights_m;
  for (const TurningPoint& mark : marks) {
    if (mark.is_on_level_surface && mark.height_m < face_height_m - tolerance_m)
      heights_m.push_back(mark.height_m);
  }
  const double height_m = median(heights_m);
  const std::size_t all = heights_m.size();
  std::erase_if(heights_m,
                [&](double each) { return std::abs(each - height_m) > tolerance_m / 3; });
  if (heights_m.size() < std::max(least_marks, all / 2)) return std::nullopt;
  return TableTop{median(heights_m), "the level marks beside the board"};
}

TableTop assumed_table_top(const MeasuredTurn& turn, const Rig& rig) {
  constexpr double margin_share = 0.2;
  constexpr double same_axis_share = 0.02;
  constexpr double same_axis_rad = 3 * rad_per_deg;
  const double distance_m = working_distance_m(turn);
  if (const auto& earlier = rig.motion.turntable) {
    const Eigen::Vector3d point_m(earlier->point_m.data());
    const Eigen::Vector3d direction = Eigen::Vector3d(earlier->axis.data()).normalized();
    const double height_m = turn.axis.direction.dot(point_m);
    if (turn.axis.radius_of(point_m) < same_axis_share * distance_m &&
        direction.cross(turn.axis.direction).norm() < same_axis_rad &&
        !has_marks_below(turn, height_m, 0)) {
      return {height_m, "the rig's earlier turntable",
              "The table's height was not measured, and is kept as the rig had it.", false};
    }
  }
  const std::vector<double> heights_m = sorted_heights_m(turn);
  const double margin_m = margin_share * distance_m;
  return {
      heights_m[heights_m.size() / 50] - margin_m, "a guess",
      fmt::format("The table's height was not measured. It is put {} below the lowest marks, so "
                  "that no part is cut off.",
                  length_text(margin_m)),
      false};
}

}  // namespace rangeline::calib
