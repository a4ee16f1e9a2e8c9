#include "rangeline/scan.hpp"

#include <cmath>

namespace rangeline {
namespace {

bool is_ranged_obstacle(const Point& point) {
  return (point.status == Status::ok || point.status == Status::too_near) &&
         !std::isnan(point.range_m);
}

}  // namespace

std::optional<Point> Scan::nearest() const {
  const Point* best = nullptr;
  for (const Point& point : points) {
    if (is_ranged_obstacle(point) && (best == nullptr || point.range_m < best->range_m))
      best = &point;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

std::optional<Point> Scan::centre() const {
  if (points.empty()) return std::nullopt;
  const std::size_t middle = points.size() / 2;
  const std::size_t max_lines_away = points.size() / 100;
  for (std::size_t away = 0; away <= max_lines_away; ++away) {
    for (const std::size_t line : {middle - away, middle + away}) {
      if (is_ranged_obstacle(points[line])) return points[line];
    }
  }
  return std::nullopt;
}

}  // namespace rangeline
