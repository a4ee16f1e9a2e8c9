#include "rangeline/scan.hpp"

#include <cmath>
#include <span>
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

bool is_ranged_obstacle(const Point& point) {
  return (point.status == Status::ok || point.status == Status::too_near) &&
         !std::isnan(point.range_m);
}

std::optional<Point> middle_of(std::span<const Point> points) {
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

std::span<const Point> points_of(const Scan& scan, const ScanPart& part) {
  return std::span(scan.points).subspan(part.first, part.lines->size());
}

}  // namespace

Scan Scan::of_laser(std::size_t index) const {
  if (parts.empty() && index == 0) return *this;
  if (index >= parts.size()) throw Error("the scan has no laser " + std::to_string(index));
  const ScanPart& part = parts[index];
  const std::span<const Point> own = points_of(*this, part);
  Scan scan{part.stamp, {own.begin(), own.end()}, part.lines, background_fits, part.guard};
  for (Point& point : scan.points) point.laser = 0;
  return scan;
}

std::optional<Point> Scan::nearest() const {
  const Point* best = nullptr;
  for (const Point& point : points) {
    if (is_ranged_obstacle(point) && (best == nullptr || point.range_m < best->range_m))
      best = &point;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

std::optional<Point> Scan::centre() const {
  if (parts.empty()) return middle_of(points);
  std::optional<Point> best;
  for (const ScanPart& part : parts) {
    const std::optional<Point> middle = middle_of(points_of(*this, part));
    if (middle && (!best || middle->range_m < best->range_m)) best = middle;
  }
  return best;
}

}  // namespace rangeline
