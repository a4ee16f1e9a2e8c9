#include "calib/turntable/board_turn.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include <numbers>
#include "calib/board/board_frame.hpp"
#include "calib/fit/least_squares.hpp"
#include "calib/turntable/board_numbering.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

constexpr std::size_t least_turning_boards = 4;
/// The standard deviation that is assumed for a mark, as an angle. It is 0.1 px for most webcams.
constexpr double turning_mark_sigma_rad = 1.5e-4;

std::vector<double> turning_residuals_px(const BoardMotion& motion, const NumberedView& view,
                                         double angle_rad, const Lens& lens) {
  const Eigen::Isometry3d pose = motion.pose_at(angle_rad);
  std::vector<double> residuals;
  for (const Mark& mark : view.marks) {
    const Eigen::Vector3d on_board_m(mark.on_board_m.x(), mark.on_board_m.y(), 0);
    const Pixel error = mark.pixel - project(lens, pose * on_board_m);
    residuals.insert(residuals.end(), error.begin(), error.end());
  }
  return residuals;
}

/// The RMS distance of a view's marks from the motion's.
double turning_error_px(const BoardMotion& motion, const NumberedView& view, const Lens& lens) {
  return std::numbers::sqrt2 * rms(turning_residuals_px(motion, view, view.angle_rad, lens));
}

/// Refines the views' angles, and the motion too if `motion_is_free`.
void adjust_board_motion(BoardMotion& motion, std::vector<NumberedView>& views, const Lens& lens,
                         bool motion_is_free = true) {
  // The first ten unknowns are small changes: the axis tilts and shifts in two directions each, and
  // the board turns and shifts in three.
  constexpr int motion_unknowns = 10;
  const BoardMotion start = motion;
  const Eigen::Vector3d across = start.axis.direction.unitOrthogonal();
  const Eigen::Vector3d along = start.axis.direction.cross(across);
  const auto motion_of = [&](const Eigen::VectorXd& values) {
    BoardMotion changed = start;
    TableAxis& axis = changed.axis;
    axis.direction = (axis.direction + values[0] * across + values[1] * along).normalized();
    axis.origin_m += values[2] * across + values[3] * along;
    axis.origin_m -= axis.origin_m.dot(axis.direction) * axis.direction;
    changed.at_zero = start.at_zero * Pose{values.segment<3>(4), values.segment<3>(7)}.transform();
    return changed;
  };
  Eigen::VectorXd values = Eigen::VectorXd::Zero(motion_unknowns + std::ssize(views));
  std::vector<ResidualBlock> blocks;
  for (int i = 0; i < std::ssize(views); ++i) {
    const int angle = motion_unknowns + i;
    values[angle] = views[i].angle_rad;
    ResidualBlock block{.residuals =
                            [&, i, angle](const Eigen::VectorXd& at) {
                              auto residuals =
                                  turning_residuals_px(motion_of(at), views[i], at[angle], lens);
                              for (double& each : residuals)
                                each /= turning_mark_sigma_rad * lens.fx_px;
                              return residuals;
                            },
                        .robust = true};
    for (int k = 0; motion_is_free && k < motion_unknowns; ++k) block.unknowns.push_back(k);
    // The first view keeps its angle, since the board's pose could make up for any change of it.
    if (i > 0 || !motion_is_free) block.unknowns.push_back(angle);
    blocks.push_back(std::move(block));
  }
  values = minimise(blocks, values).values;
  motion = motion_of(values);
  for (int i = 0; i < std::ssize(views); ++i) views[i].angle_rad = values[motion_unknowns + i];
}

std::vector<FrameAngle> board_angles(const std::vector<TurningBoard>& all,
                                     const std::vector<NumberedView>& views) {
  std::vector<FrameAngle> angles;
  for (const NumberedView& view : views)
    angles.push_back({all[view.index].number, view.angle_rad * deg_per_rad});
  return angles;
}

/// Removes the views that fit clearly worse than the others, and than they fit a pose of their own.
void remove_stray_views(std::vector<NumberedView>& views, const std::vector<TurningBoard>& all,
                        const BoardMotion& motion, const Lens& lens) {
  constexpr double most_ratio = 4;
  constexpr double always_fine_rad = 5e-4;
  constexpr double never_fine_rad = 3e-3;
  std::vector<double> errors_px;
  for (const NumberedView& view : views) errors_px.push_back(turning_error_px(motion, view, lens));
  const double usual_px = std::clamp(most_ratio * median(errors_px), always_fine_rad * lens.fx_px,
                                     never_fine_rad * lens.fx_px);
  std::erase_if(views, [&](const NumberedView& view) {
    const double own_px =
        std::numbers::sqrt2 * rms(mark_residuals_px(all[view.index].surface, lens));
    return turning_error_px(motion, view, lens) > std::max(usual_px, 2 * own_px);
  });
}

void require_one_axis(std::size_t agreeing, std::size_t all) {
  constexpr double least_share = 0.75;
  if (agreeing >= least_turning_boards &&
      static_cast<double>(agreeing) >= least_share * static_cast<double>(all))
    return;
  throw Refusal(fmt::format(
      "only {} of the {} views of the board fit a turn about one axis. Fix the camera and the "
      "board, so that nothing moves but the table, and check that the rig's lens is this camera's.",
      agreeing, all));
}

/// Fits the motion again without each quarter of the turn, and tests it on that quarter.
void hold_out_board_views(const std::vector<TurningBoard>& all,
                          const std::vector<NumberedView>& views, const BoardMotion& motion,
                          const Lens& lens, MeasuredTurn& turn) {
  std::vector<double> errors_px;
  for (std::size_t fold = 0; fold < MeasuredTurn::fold_count; ++fold) {
    std::vector<NumberedView> kept;
    std::vector<NumberedView> held_out;
    for (std::size_t i = 0; i < views.size(); ++i)
      (i * MeasuredTurn::fold_count / views.size() == fold ? held_out : kept).push_back(views[i]);
    BoardMotion without = motion;
    adjust_board_motion(without, kept, lens);
    turn.folds.push_back({without.axis, fit_step(board_angles(all, kept)).step_deg});
    adjust_board_motion(without, held_out, lens, false);
    for (const NumberedView& view : held_out)
      errors_px.push_back(turning_error_px(without, view, lens));
  }
  turn.held_out_px = rms(errors_px);
}

void report_board_views(const std::vector<TurningBoard>& all,
                        const std::vector<NumberedView>& views, const Board& board, double lean_deg,
                        Report& report) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (std::ranges::count(views, i, &NumberedView::index) == 0) left_out.push_back(all[i].name);
  }
  report.facts.push_back(
      {"Board", fmt::format("{} views, at {:.1f}° to the table", views.size(), lean_deg)});
  if (!left_out.empty()) {
    const std::size_t named = std::min(left_out.size(), most_named);
    report.corrections.push_back(fmt::format(
        "Left out, because the board does not fit the axis: {}{}.",
        fmt::join(left_out.begin(), left_out.begin() + static_cast<std::ptrdiff_t>(named), ", "),
        named < left_out.size() ? fmt::format(" and {} more", left_out.size() - named) : ""));
  }
  const Grid largest =
      std::ranges::max(all, {}, [](const auto& view) { return view.grid.count(); }).grid;
  if (largest != board.grid.landscape()) {
    report.corrections.push_back(fmt::format("The largest grid that was seen is {}, not {}.",
                                             grid_text(largest), grid_text(board.grid)));
  }
}

}  // namespace

std::optional<TurningBoard> turning_board(const BoardObservation& seen, const Board& board,
                                          const Lens& lens, Size size) {
  constexpr double most_scatter_per_width = 0.002;
  if (!seen.found()) return std::nullopt;
  const Bundle placed = place_boards({{.marks = centred_marks(seen, board)}}, lens, size);
  if (!(mark_scatter_px(placed) < most_scatter_per_width * size.width)) return std::nullopt;
  return TurningBoard{.grid = seen.grid.landscape(), .surface = placed.surfaces.front()};
}

double rough_board_step_deg(const std::vector<TurningBoard>& views) {
  std::vector<double> steps_deg;
  for (std::size_t i = 1; i < views.size(); ++i) {
    const Eigen::Matrix3d turn =
        views[i - 1].surface.pose.axes().transpose() * views[i].surface.pose.axes();
    const Eigen::AngleAxisd rest(
        nearest_symmetric_turn(turn, BoardSymmetry::quarter_turn).transpose() * turn);
    steps_deg.push_back(rest.angle() * deg_per_rad /
                        static_cast<double>(views[i].number - views[i - 1].number));
  }
  return median(steps_deg);
}

MeasuredTurn measure_board_turn(const std::vector<TurningBoard>& views, const Board& board,
                                const Lens& lens, Report& report) {
  if (views.size() < least_turning_boards) {
    throw Refusal(fmt::format(
        "a {} is in view at {} of the table's angles, and {} are needed. Let the board face the "
        "camera more, or calibrate without --board and --square.",
        describe(board), views.empty() ? "none" : fmt::format("only {}", views.size()),
        least_turning_boards));
  }
  const auto frames = static_cast<double>(views.back().number - views.front().number);
  require_enough_turn({{}, {.angle_deg = rough_board_step_deg(views) * frames}});
  std::optional<BoardMotion> motion = consensus_board_motion(views, board);
  std::vector<NumberedView> used;
  for (int round = 0; round < 2; ++round) {
    if (motion) used = numbered_views(views, *motion);
    if (used.size() < least_turning_boards) require_one_axis(used.size(), views.size());
    adjust_board_motion(*motion, used, lens);
  }
  remove_stray_views(used, views, *motion, lens);
  require_one_axis(used.size(), views.size());
  adjust_board_motion(*motion, used, lens);

  MeasuredTurn turn{motion->axis, board_angles(views, used)};
  require_enough_turn(turn.angles);
  constexpr double level_deg = 3;
  const Eigen::Vector3d normal = motion->at_zero.linear().col(2);
  const double lean_deg = deg_per_rad * std::atan2(normal.cross(turn.axis.direction).norm(),
                                                   std::abs(normal.dot(turn.axis.direction)));
  std::set<std::pair<long, long>> listed;
  std::vector<double> errors_px;
  for (const NumberedView& view : used) {
    errors_px.push_back(turning_error_px(*motion, view, lens));
    for (const Mark& mark : view.marks) {
      const Eigen::Vector2d half_squares = 2 * mark.on_board_m / board.square_m;
      if (!listed.emplace(std::lround(half_squares.x()), std::lround(half_squares.y())).second)
        continue;
      const Eigen::Vector3d point_m =
          motion->at_zero * Eigen::Vector3d(mark.on_board_m.x(), mark.on_board_m.y(), 0);
      turn.points.push_back(
          {turn.axis.radius_of(point_m), turn.axis.direction.dot(point_m), lean_deg < level_deg});
    }
  }
  turn.residual_px = rms(errors_px);
  hold_out_board_views(views, used, *motion, lens, turn);
  report_board_views(views, used, board, lean_deg, report);
  return turn;
}

}  // namespace rangeline::calib
