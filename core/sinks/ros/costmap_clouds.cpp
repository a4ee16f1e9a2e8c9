#include "core/sinks/ros/costmap_clouds.hpp"

#include <algorithm>

#include "core/rig/geometry.hpp"
#include "core/scan/guard.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline::ros {
namespace {

/// Without --height, a point that is this close to the ground counts as floor.
constexpr double floor_band_m = 0.02;
/// Unless a guard says `clear`, the laser counts as dead if it is seen on a smaller share of the
/// scan lines.
constexpr double min_share_seen = 0.05;
/// A ray whose bearing is this close to a drop's does not clear, since it would cross the costmap's
/// cells along the side of the drop.
constexpr double drop_margin_rad = 0.15;

/// The light from the laser to one scan line's point, in the robot's frame.
struct LaserRay {
  CloudPoint end;
  /// How far the ray shows free space. It is cut short at the end of the rig's range, and where it
  /// passes below the level of the floor.
  CloudPoint known_end;
  double bearing_rad = 0;
};

/// Returns each scan line's ray, or nothing for a line whose point cannot be located.
std::vector<std::optional<LaserRay>> laser_rays_of(const Scan& scan, const Rig& rig,
                                                   Size frame_size) {
  const PointLocator locate(rig, frame_size);
  const Eigen::Isometry3d pose = robot_from_optical(rig.mounting.value());
  const Eigen::Vector3d sheet = sheet_of(rig);
  // The rays start at the point of the laser plane that is closest to the camera.
  const Eigen::Vector3d laser = pose * (sheet / sheet.squaredNorm());
  std::vector<std::optional<LaserRay>> rays(scan.points.size());
  for (std::size_t line = 0; line < rays.size(); ++line) {
    const Point& point = scan.points[line];
    const auto seen = locate(point);
    if (!seen || (point.status == Status::too_far && !rig.settings.range_m)) continue;
    const Eigen::Vector3d at = pose * *seen;
    double share = at.z() < -floor_band_m && laser.z() > 0 ? laser.z() / (laser.z() - at.z()) : 1;
    if (point.status == Status::too_far)
      share = std::min(share, rig.settings.range_m->max / seen->norm());
    const auto cloud_point = [&](double along) {
      return CloudPoint{(laser + along * (at - laser)).cast<float>(), point.intensity,
                        std::fmax(point.sigma_m, 0.0F)};
    };
    rays[line] = {cloud_point(1), cloud_point(share),
                  std::atan2(at.y() - laser.y(), at.x() - laser.x())};
  }
  return rays;
}

}  // namespace

CostmapClouds costmap_clouds(const Scan& scan, const Rig& rig, Size frame_size) {
  const std::vector<std::optional<LaserRay>> rays = laser_rays_of(scan, rig, frame_size);
  const double drop_m = dangerous_drop_m(rig).value_or(HUGE_VAL);
  std::vector<bool> below_floor(rays.size());
  for (std::size_t line = 0; line < rays.size(); ++line) {
    below_floor[line] = rays[line] && (scan.points[line].status == Status::drop ||
                                       rays[line]->end.position_m.z() <= -drop_m);
  }
  CostmapClouds clouds;
  std::vector<double> drop_bearings_rad;
  // A marked drop is never cleared, so an isolated false point must not mark one.
  for (const std::size_t line : without_strays(scan, below_floor)) {
    clouds.drops.push_back(rays[line].value().known_end);
    drop_bearings_rad.push_back(rays[line].value().bearing_rad);
  }
  std::ranges::sort(drop_bearings_rad);
  const auto passes_a_drop = [&](const LaserRay& ray) {
    const auto next =
        std::ranges::lower_bound(drop_bearings_rad, ray.bearing_rad - drop_margin_rad);
    return next != drop_bearings_rad.end() && *next <= ray.bearing_rad + drop_margin_rad;
  };

  clouds.blind = scan.guard == Guard::blind ||
                 (scan.guard != Guard::clear && share_seen(scan) < min_share_seen);
  const Interval heights_m = rig.settings.height_m.value_or(
      Interval{rig.mounting.value().height_m > 0 ? floor_band_m : -HUGE_VAL, HUGE_VAL});
  clouds.obstacles = clouds.drops;
  for (std::size_t line = 0; line < rays.size(); ++line) {
    const std::optional<LaserRay>& ray = rays[line];
    if (!ray || below_floor[line]) continue;
    if (!clouds.blind && !passes_a_drop(*ray)) clouds.clearing.push_back(ray->known_end);
    const double height_m = ray->end.position_m.z();
    if (scan.points[line].status != Status::too_far && height_m >= heights_m.min &&
        height_m <= heights_m.max)
      clouds.obstacles.push_back(ray->end);
  }
  return clouds;
}

}  // namespace rangeline::ros
