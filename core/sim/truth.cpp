#include "core/sim/truth.hpp"

namespace rangeline::sim {
namespace {

TruePoint interpolate(const TruePoint& a, const TruePoint& b, double share) {
  return {a.pixel + share * (b.pixel - a.pixel),
          a.position_m + share * (b.position_m - a.position_m), a.graded && b.graded, b.joined};
}

}  // namespace

std::optional<TruePoint> Truth::crossing_of(const Segment& line) const {
  const Eigen::Vector2d start(line.x0, line.y0);
  const Eigen::Vector2d along = Eigen::Vector2d(line.x1, line.y1) - start;
  const auto signed_distance = [&](const TruePoint& point) {
    return along.x() * (point.pixel.y() - start.y()) - along.y() * (point.pixel.x() - start.x());
  };
  std::optional<TruePoint> nearest;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double before = signed_distance(points[i - 1]);
    const double after = signed_distance(points[i]);
    if ((before < 0) == (after < 0) || !points[i].joined) continue;
    const TruePoint crossing = interpolate(points[i - 1], points[i], before / (before - after));
    const double projection = along.dot(crossing.pixel - start);
    if (projection < 0 || projection > along.squaredNorm()) continue;
    if (!nearest || crossing.range_m() < nearest->range_m()) nearest = crossing;
  }
  return nearest;
}

std::optional<TruePoint> Truth::closest_to(const Eigen::Vector2d& pixel) const {
  if (points.empty()) return std::nullopt;
  const auto distance2 = [&](const TruePoint& point) {
    return (point.pixel - pixel).squaredNorm();
  };
  const auto index =
      static_cast<std::size_t>(std::ranges::min_element(points, {}, distance2) - points.begin());
  TruePoint closest = points[index];
  // A closer point may lie on the segment before or after the closest sample.
  for (const std::size_t end : {index, index + 1}) {
    if (end == 0 || end == points.size() || !points[end].joined) continue;
    const Eigen::Vector2d step = points[end].pixel - points[end - 1].pixel;
    const double share = step.dot(pixel - points[end - 1].pixel) / step.squaredNorm();
    const TruePoint foot = interpolate(points[end - 1], points[end], std::clamp(share, 0.0, 1.0));
    if (distance2(foot) < distance2(closest)) closest = foot;
  }
  return closest;
}

}  // namespace rangeline::sim
