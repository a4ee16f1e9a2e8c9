#include "core/ranging/direction.hpp"

#include <algorithm>

namespace rangeline {
namespace {

/// How well a scan's lines cross a stripe; 0 if there is too little of one to go by. Lines that run
/// along a stripe meet it seldom, and see it wide.
double crossing_merit(const Scan& scan) {
  constexpr std::size_t fewest_points = 24;
  std::size_t points = 0;
  double merit = 0;
  for (const Point& point : scan.points) {
    if (point.status != Status::ok) continue;
    ++points;
    merit += point.intensity;
  }
  return points >= std::max(fewest_points, scan.points.size() / 20) ? merit : 0;
}

}  // namespace

ScanLines lines_by_rig(const Rig& rig) {
  if (rig.settings.lines.kind != ScanLines::Kind::automatic) return rig.settings.lines;
  if (const auto direction = direction_by_geometry(rig)) return {.kind = *direction};
  // A spot looks the same both ways.
  return {.kind = rig.settings.shape == Shape::dot ? ScanLines::Kind::columns
                                                   : ScanLines::Kind::automatic};
}

std::optional<ScanLines> lines_by_frame(Lane& lane, const Frame& frame, const Rig& rig,
                                        const std::optional<Background>& background) {
  std::optional<ScanLines> best;
  double best_merit = 0;
  for (const auto kind : {ScanLines::Kind::columns, ScanLines::Kind::rows}) {
    const ScanLines lines{.kind = kind};
    lane.start(
        frame,
        std::make_shared<Plan>(make_plan(rig, lines, frame.layout(), background.has_value())),
        background);
    const double merit = crossing_merit(lane.finish());
    if (merit > best_merit) {
      best = lines;
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace rangeline
