#include "rangeline/scan.hpp"

#include <cmath>

namespace rangeline {
namespace {

bool is_ranged(const Point& point) {
  return (point.status == Status::ok || point.status == Status::too_near) &&
         !std::isnan(point.range_m);
}

}  // namespace

std::string_view name_of(Status status) {
  static constexpr std::array<std::string_view, 7> names{
      "ok", "no_laser", "ambiguous", "too_near", "too_far", "out_of_height", "drop"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Guard verdict) {
  static constexpr std::array<std::string_view, 3> names{"clear", "stop", "blind"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::optional<Point> Scan::nearest() const {
  const Point* best = nullptr;
  for (const Point& point : points) {
    if (is_ranged(point) && (best == nullptr || point.range_m < best->range_m)) best = &point;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

std::optional<Point> Scan::centre() const {
  if (points.empty()) return std::nullopt;
  const std::size_t middle = points.size() / 2;
  for (std::size_t away = 0; away <= points.size() / 100; ++away) {
    for (const std::size_t line : {middle - away, middle + away}) {
      if (is_ranged(points[line])) return points[line];
    }
  }
  return std::nullopt;
}

}  // namespace rangeline
