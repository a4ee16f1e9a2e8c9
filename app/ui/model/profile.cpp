#include "app/ui/model/profile.hpp"

#include <algorithm>
#include <cmath>

#include "app/ui/model/scan_reading.hpp"
#include "core/ranging/geometry.hpp"

namespace rangeline::ui {
namespace {

using Flattening = Eigen::Matrix<double, 2, 3>;

Eigen::Vector3d position_of(const Point& point) { return {point.x_m, point.y_m, point.z_m}; }

/// Takes the optical frame to (across, ahead).
Flattening onto_sheet(const Rig& rig, bool rows) {
  Eigen::Vector3d across = rows ? Eigen::Vector3d::UnitY() : Eigen::Vector3d::UnitX();
  Eigen::Vector3d ahead = Eigen::Vector3d::UnitZ();
  if (rig.laser_plane) {
    const auto normal = Eigen::Vector3d(rig.laser_plane->normal.data()).normalized().eval();
    ahead = (ahead - ahead.dot(normal) * normal).normalized();
    const Eigen::Vector3d sideways = normal.cross(ahead);
    across = sideways.dot(across) < 0 ? (-sideways).eval() : sideways;
  }
  Flattening flattening;
  flattening << across.transpose(), ahead.transpose();
  return flattening;
}

}  // namespace

std::vector<MapPoint> profile_of(const Scan& scan, const Rig& rig,
                                 const std::optional<Scan>& zero) {
  const bool rows = scans_rows(scan);
  const Flattening flattening = onto_sheet(rig, rows);
  const auto flat = [&](const Point& point) -> Eigen::Vector2d {
    if (point.status != Status::ok) return {Point::unknown, Point::unknown};
    if (rig.calibrated()) return flattening * position_of(point);
    return {rows ? point.v_px : point.u_px, value_of(point, false, rows)};
  };
  std::vector<MapPoint> profile;
  for (int line = 0; line < std::ssize(scan.points); ++line) {
    Eigen::Vector2d at = flat(scan.points[line]);
    if (zero) at.y() -= flat(zero->points.at(line)).y();
    if (at.allFinite()) profile.push_back({line, at.x(), at.y()});
  }
  return profile;
}

std::vector<MapPoint> top_view_of(const Scan& scan, const Rig& rig) {
  Flattening flattening = onto_sheet(rig, scans_rows(scan));
  Eigen::Vector2d camera = Eigen::Vector2d::Zero();
  if (rig.mounting) {
    const Eigen::Isometry3d pose = robot_from_optical(*rig.mounting);
    flattening << -pose.linear().row(1), pose.linear().row(0);
    camera = {-rig.mounting->y_m, rig.mounting->x_m};
  }
  std::vector<MapPoint> map;
  for (int line = 0; line < std::ssize(scan.points); ++line) {
    const Eigen::Vector2d at = camera + flattening * position_of(scan.points[line]);
    if (at.allFinite()) map.push_back({line, at.x(), at.y()});
  }
  return map;
}

std::optional<double> level_at(std::span<const MapPoint> profile, double across, double reach) {
  constexpr std::size_t most_points = 9;
  const auto distance = [&](const MapPoint& point) { return std::abs(point.across - across); };
  std::vector<MapPoint> close;
  std::ranges::copy_if(profile, std::back_inserter(close),
                       [&](const MapPoint& point) { return distance(point) <= reach; });
  if (close.empty()) return std::nullopt;
  std::ranges::sort(close, {}, distance);
  close.resize(std::min(close.size(), most_points));
  std::ranges::sort(close, {}, &MapPoint::ahead);
  return close[close.size() / 2].ahead;
}

}  // namespace rangeline::ui
