#include "calib/turntable/board_numbering.hpp"

#include <numbers>

#include "calib/board/board_frame.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

using std::numbers::pi;

/// The marks on the largest grid that was seen are taken to be the whole board.
int largest_grid_count(const std::vector<TurningBoard>& views) {
  return std::ranges::max(views, {}, [](const auto& view) { return view.grid.count(); })
      .grid.count();
}

Eigen::AngleAxisd quarter_turns(int count) { return {count * pi / 2, Eigen::Vector3d::UnitZ()}; }

/// An angle of the table that a view may show.
struct AngleCandidate {
  double angle_rad = 0;
  double misfit = 0;  ///< The pose's error, as a share of the largest that is accepted.
  bool is_whole = false;
};

/// Returns a candidate for each numbering of the view that the motion explains.
std::vector<AngleCandidate> angle_candidates(const TurningBoard& view, const BoardMotion& motion,
                                             int whole_count) {
  constexpr double most_tilt_rad = 4 * rad_per_deg;
  constexpr double most_shift_squares = 0.3;
  constexpr double most_depth_share = 0.015;
  const bool is_whole = view.grid == motion.board.grid && view.grid.count() == whole_count;
  const Eigen::Isometry3d pose = view.surface.pose.transform();
  const Eigen::Vector3d sight = pose.translation().normalized();
  std::vector<AngleCandidate> candidates;
  for (int quarters = 0; quarters < 4; ++quarters) {
    const Eigen::Quaterniond turn(pose.linear() * quarter_turns(quarters) *
                                  motion.at_zero.linear().transpose());
    const double tilt_rad = 2 * turn.vec().cross(motion.axis.direction).norm();
    if (tilt_rad > most_tilt_rad) continue;
    const double angle_rad = 2 * std::atan2(turn.vec().dot(motion.axis.direction), turn.w());
    const Eigen::Isometry3d expected = motion.pose_at(angle_rad);
    Surface renumbered{.marks = {view.surface.marks.front()}, .pose = view.surface.pose};
    renumber_towards(expected, motion.board, is_whole, renumbered);
    const Eigen::Isometry3d found = renumbered.pose.transform();
    // A whole board that is not square cannot be renumbered by a quarter turn.
    if (found.linear().col(0).dot(expected.linear().col(0)) < std::cos(pi / 4)) continue;
    const Eigen::Vector3d gap_m = found.translation() - expected.translation();
    const double misfit =
        std::hypot(tilt_rad / most_tilt_rad,
                   gap_m.cross(sight).norm() / (most_shift_squares * motion.board.square_m),
                   gap_m.dot(sight) / (most_depth_share * pose.translation().norm()));
    if (misfit < 1) candidates.push_back({angle_rad, misfit, is_whole});
  }
  return candidates;
}

/// The axis of a rigid motion, if the motion turns far enough to have a clear one.
std::optional<TableAxis> axis_of_motion(const Eigen::Isometry3d& motion) {
  constexpr double least_angle_rad = 2 * rad_per_deg;
  const Eigen::AngleAxisd turn(motion.linear());
  if (turn.angle() < least_angle_rad) return std::nullopt;
  const Eigen::Vector3d aside = turn.axis().cross(motion.translation());
  return TableAxis{(aside.cross(turn.axis()) + aside / std::tan(turn.angle() / 2)) / 2,
                   turn.axis()};
}

}  // namespace

std::optional<BoardMotion> consensus_board_motion(const std::vector<TurningBoard>& views,
                                                  const Board& board) {
  constexpr std::size_t most_first_views = 24;
  const int whole_count = largest_grid_count(views);
  std::optional<BoardMotion> best;
  double best_score = 0;
  for (std::size_t i = 0; i < views.size(); i += 1 + views.size() / most_first_views) {
    const Eigen::Isometry3d first = views[i].surface.pose.transform();
    for (std::size_t gap = 1; i + gap < views.size(); gap *= 2) {
      if (views[i + gap].grid != views[i].grid) continue;
      for (int quarters = 0; quarters < 4; ++quarters) {
        const auto axis = axis_of_motion(views[i + gap].surface.pose.transform() *
                                         quarter_turns(quarters) * first.inverse());
        if (!axis) continue;
        const BoardMotion motion{*axis, first, {board.pattern, views[i].grid, board.square_m}};
        double score = 0;
        for (const TurningBoard& view : views) {
          const std::vector<AngleCandidate> candidates =
              angle_candidates(view, motion, whole_count);
          if (!candidates.empty())
            score += 1 - std::ranges::min(candidates, {}, &AngleCandidate::misfit).misfit;
        }
        if (score <= best_score) continue;
        best = motion;
        best_score = score;
      }
    }
  }
  return best;
}

std::vector<NumberedView> numbered_views(const std::vector<TurningBoard>& views,
                                         const BoardMotion& motion) {
  constexpr double equal_misfit = 0.15;
  const int whole_count = largest_grid_count(views);
  const auto number_with_step = [&](double step_rad) {
    std::vector<NumberedView> numbered;
    for (std::size_t i = 0; i < views.size(); ++i) {
      std::vector<AngleCandidate> candidates = angle_candidates(views[i], motion, whole_count);
      if (candidates.empty()) continue;
      const double least = std::ranges::min(candidates, {}, &AngleCandidate::misfit).misfit;
      std::erase_if(candidates,
                    [&](const auto& each) { return each.misfit > least + equal_misfit; });
      double expected_rad = 0;
      if (!numbered.empty()) {
        const std::int64_t frames = views[i].number - views[numbered.back().index].number;
        expected_rad = numbered.back().angle_rad + step_rad * static_cast<double>(frames);
      }
      const auto deviation_rad = [&](const AngleCandidate& each) {
        return std::remainder(each.angle_rad - expected_rad, 2 * pi);
      };
      const AngleCandidate chosen = std::ranges::min(
          candidates, {},
          [&](const AngleCandidate& each) { return std::abs(deviation_rad(each)); });
      Surface surface = views[i].surface;
      renumber_towards(motion.pose_at(chosen.angle_rad), motion.board, chosen.is_whole, surface);
      numbered.push_back({i, std::move(surface.marks), expected_rad + deviation_rad(chosen)});
    }
    return numbered;
  };
  // The first pass gives the step, which carries the second across the frames without a board.
  std::vector<FrameAngle> angles;
  for (const NumberedView& view : number_with_step(0))
    angles.push_back({views[view.index].number, view.angle_rad * deg_per_rad});
  const StepFit step = fit_step(angles);
  return number_with_step(step.is_even ? step.step_deg * rad_per_deg : 0);
}

}  // namespace rangeline::calib
