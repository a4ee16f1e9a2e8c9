#include "app/ui/model/scan_reading.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline::ui {
namespace {

double distance_px(const Segment& line, double u, double v) {
  const double dx = line.x1 - line.x0;
  const double dy = line.y1 - line.y0;
  const double along = ((u - line.x0) * dx + (v - line.y0) * dy) / std::max(1.0, dx * dx + dy * dy);
  const double share = std::clamp(along, 0.0, 1.0);
  return std::hypot(line.x0 + share * dx - u, line.y0 + share * dy - v);
}

double count_found(const Scan& scan) {
  return static_cast<double>(std::ranges::count(scan.points, Status::ok, &Point::status));
}

}  // namespace

bool scans_rows(const Scan& scan) {
  if (!scan.lines || scan.lines->empty()) return false;
  const Segment& middle = scan.lines->at(scan.lines->size() / 2);
  return std::abs(middle.x1 - middle.x0) > std::abs(middle.y1 - middle.y0);
}

double value_of(const Point& point, bool calibrated, bool rows) {
  if (point.status != Status::ok) return Point::unknown;
  if (calibrated) return point.range_m;
  return rows ? point.u_px : point.v_px;
}

std::optional<Point> centre_point(const Scan& scan) {
  if (scan.points.empty()) return std::nullopt;
  const Point& middle = scan.points[scan.points.size() / 2];
  return middle.status == Status::ok ? middle : scan.centre();
}

int line_near(const Scan& scan, float u_px, float v_px) {
  if (!scan.lines) return 0;
  const auto distance = [&](const Segment& line) { return distance_px(line, u_px, v_px); };
  return static_cast<int>(std::ranges::min_element(*scan.lines, {}, distance) -
                          scan.lines->begin());
}

double share_found(const Scan& scan) {
  return count_found(scan) / std::max(1.0, static_cast<double>(scan.points.size()));
}

double share_clipped(const Scan& scan) {
  const auto clipped = std::ranges::count_if(
      scan.points, [](const Point& point) { return point.status == Status::ok && point.clipped; });
  return static_cast<double>(clipped) / std::max(1.0, count_found(scan));
}

}  // namespace rangeline::ui
