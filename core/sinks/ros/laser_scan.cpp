#include "core/sinks/ros/laser_scan.hpp"

#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

/// Returns the lidar's pose in the optical frame. `sheet` is the laser plane as normal / distance.
Eigen::Isometry3d lidar_frame_in(const Eigen::Vector3d& sheet) {
  Eigen::Vector3d up = sheet.normalized();
  if ((std::abs(up.y()) >= std::abs(up.x()) ? up.y() : up.x()) > 0) up = -up;
  const Eigen::Vector3d ahead = (Eigen::Vector3d::UnitZ() - up.z() * up).normalized();
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.linear() << ahead, up.cross(ahead), up;
  pose.translation() = sheet / sheet.squaredNorm();
  return pose;
}

/// Whether it is safe to interpolate between the points of two adjacent scan lines.
bool on_one_surface(const Point& a, const Point& b, double focal_px) {
  constexpr double max_apart_px = 3;  // Something thin could hide between points further apart.
  constexpr double max_slope = 3;     // A steeper change in range, beyond the noise, may be a step.
  constexpr double max_range_change_share = 0.008;  // This holds however noisy the points are.
  if (a.status != Status::ok || b.status != Status::ok) return false;
  const double apart_px = std::hypot(a.u_px - b.u_px, a.v_px - b.v_px);
  const double allowed_m =
      3 * std::hypot(a.sigma_m, b.sigma_m) + max_slope * a.range_m * apart_px / focal_px;
  return apart_px <= max_apart_px &&
         std::abs(a.range_m - b.range_m) <= std::min(allowed_m, max_range_change_share * a.range_m);
}

}  // namespace

VirtualLidar::VirtualLidar(const Rig& rig, Size frame_size)
    : lens_(effective_lens(rig, frame_size).value()),
      optical_from_laser_(lidar_frame_in(sheet_of(rig))),
      laser_from_optical_(optical_from_laser_.inverse()),
      laser_from_scan_(laser_from_optical_ * optical_from_scan(rig)) {
  // The field of view covers every pixel that could show the stripe. A whole grid of pixels is
  // tried, since a wide lens may have no valid ray at the picture's border.
  constexpr int grid = 64;
  const Eigen::Vector2d cell = Eigen::Vector2d(frame_size.width - 1, frame_size.height - 1) / grid;
  const Eigen::Vector3d towards_sheet = sheet_of(rig).normalized();
  const double cell_rad = cell.maxCoeff() / lens_.fx_px;
  for (int row = 0; row <= grid; ++row) {
    for (int column = 0; column <= grid; ++column) {
      const Eigen::Vector2d pixel(column * cell.x(), row * cell.y());
      const auto angle_rad = angle_of_pixel(pixel);
      // A ray that points away from the laser plane never meets the stripe.
      if (!angle_rad || unproject(lens_, pixel).value().dot(towards_sheet) < -cell_rad) continue;
      angles_rad_ = {std::min(angles_rad_.min, *angle_rad), std::max(angles_rad_.max, *angle_rad)};
    }
  }
  const double baseline_m = optical_from_laser_.translation().norm();
  // Without --range, the farthest range is the one at which the stripe's parallax is two pixels.
  // The rig's ranges count from the camera, so the nearest is converted to count from the lidar.
  const Interval seen_m = rig.settings.range_m.value_or(Interval{0, baseline_m * lens_.fx_px / 2});
  ranges_m_ = {std::sqrt(std::max(0.0, seen_m.min * seen_m.min - baseline_m * baseline_m)),
               seen_m.max};
}

/// The camera lies on the lidar's z axis, so all points on a pixel's ray have the same angle.
std::optional<double> VirtualLidar::angle_of_pixel(const Eigen::Vector2d& pixel) const {
  const auto ray = unproject(lens_, pixel);
  if (!ray) return std::nullopt;
  const Eigen::Vector3d along = laser_from_optical_.linear() * *ray;
  return std::atan2(along.y(), along.x());
}

std::optional<VirtualLidar::Return> VirtualLidar::return_of(const Point& point) const {
  if (point.status == Status::ok) {
    const Eigen::Vector3d at = laser_from_scan_ * position_of(point);
    if (at.allFinite()) return Return{std::atan2(at.y(), at.x()), at.head<2>().norm()};
  } else if (point.status == Status::too_near || point.status == Status::too_far) {
    if (const auto angle_rad = angle_of_pixel({point.u_px, point.v_px})) {
      return Return{*angle_rad, point.status == Status::too_near ? -HUGE_VAL : HUGE_VAL};
    }
  }
  return std::nullopt;
}

LaserScan VirtualLidar::resample(const Scan& scan) const {
  const std::size_t rays = scan.points.size();
  std::vector<std::optional<Return>> returns;
  returns.reserve(rays);
  for (const Point& point : scan.points) returns.push_back(return_of(point));

  double first_rad = angles_rad_.min;
  double step_rad = 1 / lens_.fx_px;
  // A laser pointer's single ray has its point's own angle.
  if (rays == 1) {
    first_rad = returns[0] ? returns[0]->angle_rad : 0;
  } else if (rays > 1 && angles_rad_.max > first_rad) {
    step_rad = (angles_rad_.max - first_rad) / static_cast<double>(rays - 1);
  }
  const auto ray_of = [&](const Return& laser_return) {
    const double place = std::round((laser_return.angle_rad - first_rad) / step_rad);
    return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(rays - 1)));
  };
  LaserScan result{static_cast<float>(first_rad),     static_cast<float>(step_rad),
                   static_cast<float>(ranges_m_.min), static_cast<float>(ranges_m_.max),
                   std::vector(rays, Point::unknown), std::vector(rays, 0.0F)};
  const auto keep_if_nearer = [&](std::size_t ray, double range, float intensity) {
    const auto range_m = static_cast<float>(range);
    if (result.ranges_m[ray] <= range_m) return;
    result.ranges_m[ray] = range_m;
    result.intensities[ray] = intensity;
    if (!std::isfinite(range_m)) return;
    // Subscribers discard ranges outside these bounds, so widen the bounds rather than lose an
    // obstacle.
    result.range_min_m = std::min(result.range_min_m, range_m);
    result.range_max_m = std::max(result.range_max_m, range_m);
  };

  for (std::size_t i = 0; i < rays; ++i) {
    if (!returns[i]) continue;
    const Return& here = *returns[i];
    keep_if_nearer(ray_of(here), here.range_m, scan.points[i].intensity);
    if (i == 0 || !returns[i - 1] ||
        !on_one_surface(scan.points[i - 1], scan.points[i], lens_.fx_px))
      continue;
    const Return& before = *returns[i - 1];
    const auto [low, high] = std::minmax({ray_of(before), ray_of(here)});
    for (std::size_t ray = low + 1; ray < high; ++ray) {
      const double angle_rad = first_rad + static_cast<double>(ray) * step_rad;
      const double share = (angle_rad - before.angle_rad) / (here.angle_rad - before.angle_rad);
      keep_if_nearer(ray, std::lerp(before.range_m, here.range_m, share), scan.points[i].intensity);
    }
  }
  return result;
}

}  // namespace rangeline
