#include "core/scan/stripe_direction.hpp"

#include <algorithm>

namespace rangeline {

std::optional<DirectionTrial> best_scan_direction(
    const std::function<Scan(const ScanLines&)>& measure, const DirectionSearch& search) {
  std::optional<DirectionTrial> best;
  for (const ScanLines::Kind kind : search.directions) {
    DirectionTrial trial{{.kind = kind}, measure({.kind = kind})};
    std::size_t points = 0;
    for (const Point& point : trial.scan.points) {
      if (point.status != Status::ok) continue;
      ++points;
      trial.strength += point.intensity;
    }
    const auto points_for_share =
        static_cast<std::size_t>(search.min_share * static_cast<double>(trial.scan.points.size()));
    if (points >= std::max(search.min_points, points_for_share) &&
        (!best || trial.strength > best->strength))
      best = std::move(trial);
  }
  return best;
}

}  // namespace rangeline
