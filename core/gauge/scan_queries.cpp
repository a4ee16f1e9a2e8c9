#include "core/gauge/scan_queries.hpp"

#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

double distance_to_segment_px(const Segment& line, double u, double v) {
  const double dx = line.x1 - line.x0;
  const double dy = line.y1 - line.y0;
  const double along = ((u - line.x0) * dx + (v - line.y0) * dy) / std::max(1.0, dx * dx + dy * dy);
  const double share = std::clamp(along, 0.0, 1.0);
  return std::hypot(line.x0 + share * dx - u, line.y0 + share * dy - v);
}

double count_found(const Scan& scan) {
  return static_cast<double>(std::ranges::count(scan.points, Status::ok, &Point::status));
}

using MapProjection = Eigen::Matrix<double, 2, 3>;

/// Returns the matrix that takes the optical frame to (across, ahead) within the laser plane. For
/// an angular model, which has no plane, the camera's own axes are used.
MapProjection projection_onto_laser_plane(const Rig& rig, bool rows) {
  Eigen::Vector3d across = rows ? Eigen::Vector3d::UnitY() : Eigen::Vector3d::UnitX();
  Eigen::Vector3d ahead = Eigen::Vector3d::UnitZ();
  if (rig.laser_plane) {
    const auto normal = Eigen::Vector3d(rig.laser_plane->normal.data()).normalized().eval();
    ahead = (ahead - ahead.dot(normal) * normal).normalized();
    const Eigen::Vector3d sideways = normal.cross(ahead);
    across = sideways.dot(across) < 0 ? (-sideways).eval() : sideways;
  }
  MapProjection projection;
  projection << across.transpose(), ahead.transpose();
  return projection;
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
  const auto distance = [&](const Segment& line) {
    return distance_to_segment_px(line, u_px, v_px);
  };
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

std::vector<MapPoint> top_view_of(const Scan& scan, const Rig& rig) {
  MapProjection projection = projection_onto_laser_plane(rig, scans_rows(scan));
  Eigen::Vector2d camera = Eigen::Vector2d::Zero();
  if (rig.mounting) {
    const Eigen::Isometry3d pose = robot_from_optical(*rig.mounting);
    projection << -pose.linear().row(1), pose.linear().row(0);
    camera = {-rig.mounting->y_m, rig.mounting->x_m};
  }
  std::vector<MapPoint> map;
  for (int line = 0; line < std::ssize(scan.points); ++line) {
    const Eigen::Vector2d at =
        camera + projection * (optical_from_scan(rig) * position_of(scan.points[line]));
    if (at.allFinite()) map.push_back({line, at.x(), at.y()});
  }
  return map;
}

double zero_of_line(const Rig& rig, const Scan& scan, std::size_t line) {
  const auto& zero = rig.measuring.zero;
  if (!zero) return 0;
  const bool known = zero->by_line.size() == scan.points.size() && zero->by_line.at(line) != 0;
  return known ? zero->by_line[line] : Point::unknown;
}

double zero_of_point(const Rig& rig, const Scan& scan, const Point& point) {
  const auto same = std::ranges::find_if(scan.points, [&](const Point& other) {
    return other.u_px == point.u_px && other.v_px == point.v_px;
  });
  return zero_of_line(rig, scan, same - scan.points.begin());
}

std::vector<Point> points_missing_from(const Scan& other, const Scan& scan) {
  constexpr float max_distance_px = 1.5;
  std::vector<Point> known;
  std::ranges::copy_if(other.points, std::back_inserter(known),
                       [](const Point& point) { return point.status == Status::ok; });
  // Sorted along the stripe, the candidates within half a pixel can be found by binary search.
  const auto along = scans_rows(other) ? &Point::v_px : &Point::u_px;
  std::ranges::sort(known, {}, along);
  std::vector<Point> missing;
  std::ranges::copy_if(scan.points, std::back_inserter(missing), [&](const Point& point) {
    const auto is_close = [&](const Point& near) {
      return std::hypot(near.u_px - point.u_px, near.v_px - point.v_px) <= max_distance_px;
    };
    return point.status == Status::ok &&
           std::none_of(std::ranges::lower_bound(known, point.*along - 0.5F, {}, along),
                        std::ranges::upper_bound(known, point.*along + 0.5F, {}, along), is_close);
  });
  return missing;
}

}  // namespace rangeline
