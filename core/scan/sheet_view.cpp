#include "core/scan/sheet_view.hpp"

#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"
#include "core/scan/guard.hpp"

namespace rangeline {
namespace {

/// Without Settings::height_m, a point that is this close to the ground counts as floor.
constexpr double floor_height_m = 0.02;
/// Hazards are remembered up to this far beyond the guard's length, unless their range is less
/// certain than `max_remembered_sigma_m`.
constexpr double remembered_beyond_reach_m = 3;
constexpr double max_remembered_sigma_m = 0.05;

/// The light passes through a place that is up to this far from the sheet.
constexpr double sheet_thickness_m = 0.015;
/// On the side that the sheet has swept already, the place must be much nearer to the sheet. Light
/// that passes just over a low obstacle says nothing about that obstacle.
constexpr double swept_thickness_m = 0.002;
/// A sheet whose slope along the robot's path is less than this sweeps nothing.
constexpr double min_sweeping_slope = 0.02;
/// For an obstacle to count as gone, some ray must pass its place this closely, and all rays within
/// twice this distance must end beyond it.
constexpr double max_ray_miss_m = 0.01;
/// A ray ends beyond a place if it is longer by this much, and by three of its sigmas.
constexpr double min_beyond_m = 0.02;

/// Only an angular model without a lens needs the frame's size, and the scan lines span the frame.
Size frame_size_of(const Scan& scan, const Rig& rig) {
  if (rig.image_size) return *rig.image_size;
  Size size;
  for (const Segment& line : *scan.lines) {
    size.width = std::max({size.width, line.x0 + 1, line.x1 + 1});
    size.height = std::max({size.height, line.y0 + 1, line.y1 + 1});
  }
  return size;
}

/// Returns the heights at which a point is an obstacle. A guard may be shorter than the distance at
/// which its laser meets the floor, and then needs no Settings::height_m. The floor that the robot
/// goes on to drive over must not be remembered.
Interval obstacle_heights_m(const Rig& rig) {
  const bool knows_ground = rig.mounting && rig.mounting->height_m > 0;
  return rig.settings.height_m.value_or(
      Interval{knows_ground ? floor_height_m : -HUGE_VAL, HUGE_VAL});
}

}  // namespace

SheetView::SheetView(const Scan& scan, const Rig& rig, ContestedPoints contested)
    : reach_m_(rig.settings.guard_m.value()),
      has_ground_(rig.mounting.has_value()),
      obstacle_heights_m_(obstacle_heights_m(rig)),
      rays_by_line_(scan.points.size()) {
  const Size size = frame_size_of(scan, rig);
  const Eigen::Isometry3d from_optical = posed_from_optical(rig);
  const Eigen::Vector3d sheet = sheet_of(rig);
  const Eigen::Vector3d optical_axis = from_optical.linear().col(2);
  forward_ = has_ground_
                 ? robot_from_optical({.yaw_deg = rig.mounting->yaw_deg}).linear().col(2).eval()
                 : optical_axis;
  origin_m_ = from_optical.translation();
  if (moving_coordinates(rig) == Coordinates::robot) origin_m_.setZero();
  laser_m_ = from_optical * (sheet / sheet.squaredNorm());
  normal_ = from_optical.linear() * sheet.normalized();
  if (normal_.dot(forward_) < 0) normal_ = -normal_;
  along_ = (optical_axis - optical_axis.dot(normal_) * normal_).normalized();
  const double half_view_rad =
      std::atan(std::max(size.width, size.height) / 2.0 / effective_lens(rig, size).value().fx_px);
  half_path_width_m_ = reach_m_ * std::sin(half_view_rad);

  const PointLocator locate(rig, size);
  std::vector<std::optional<Hazard>> hazards(scan.points.size());
  for (std::size_t line = 0; line < scan.points.size(); ++line) {
    const Point& point = scan.points[line];
    const std::optional<Eigen::Vector3d> seen = locate(point);
    if (!seen || point.status == Status::ambiguous) continue;
    Ray ray = ray_to(from_optical * *seen);
    ray.margin_m = min_beyond_m + 3 * std::fmax(point.sigma_m, 0.0F);
    ray.ends_in_drop = point.status == Status::drop;
    rays_by_line_[line] = rays_by_angle_.emplace_back(ray);
    hazards[line] = hazard_at(from_optical * *seen, point, line);
  }
  std::ranges::sort(rays_by_angle_, {}, &Ray::angle_rad);
  find_clusters(scan, hazards, false);
  if (contested.empty()) return;

  // In the worst case, each contested line has the nearest of the hazards that it may show.
  Scan worst_case = scan;
  const auto range_m = [&](const Hazard& hazard) { return bearing_of(hazard.position_m).range_m; };
  for (const auto& [line, point] : contested) {
    const std::optional<Eigen::Vector3d> seen = locate(point);
    const auto hazard = seen ? hazard_at(from_optical * *seen, point, line) : std::nullopt;
    if (!hazard || (hazards[line] && range_m(*hazards[line]) <= range_m(*hazard))) continue;
    hazards[line] = hazard;
    worst_case.points[line] = point;
  }
  find_clusters(worst_case, hazards, true);
}

bool SheetView::is_obstacle_at(const Interval& heights_m) const {
  return heights_m.max >= obstacle_heights_m_.min && heights_m.min <= obstacle_heights_m_.max;
}

std::optional<SheetView::Hazard> SheetView::hazard_at(Eigen::Vector3d place_m, const Point& point,
                                                      std::size_t line) const {
  const bool is_drop = point.status == Status::drop;
  if (is_drop && laser_m_.z() > 0)
    place_m = laser_m_ + (place_m - laser_m_) * laser_m_.z() / (laser_m_.z() - place_m.z());
  const bool is_obstacle =
      is_obstacle_at({place_m.z(), place_m.z()}) && !(point.sigma_m > max_remembered_sigma_m);
  if ((is_drop || is_obstacle) &&
      bearing_of(place_m).range_m <= reach_m_ + remembered_beyond_reach_m)
    return Hazard{place_m, line, is_drop, place_m.z()};
  return std::nullopt;
}

void SheetView::find_clusters(const Scan& scan, const std::vector<std::optional<Hazard>>& hazards,
                              bool are_doubtful) {
  std::vector<bool> flagged(hazards.size());
  for (std::size_t line = 0; line < hazards.size(); ++line)
    flagged[line] = hazards[line].has_value();
  for (const LineCluster& found : clusters_of(scan, flagged)) {
    Cluster& cluster =
        clusters_.emplace_back(Cluster{.is_wide = found.is_wide, .is_doubtful = are_doubtful});
    for (const std::size_t line : found.lines) cluster.hazards.push_back(*hazards[line]);
  }
}

SheetView::Ray SheetView::ray_to(const Eigen::Vector3d& place_m) const {
  const Eigen::Vector3d path_m = place_m - laser_m_;
  return {std::atan2(path_m.dot(normal_.cross(along_)), path_m.dot(along_)), path_m.norm()};
}

SheetView::Bearing SheetView::bearing_of(const Eigen::Vector3d& place_m) const {
  Eigen::Vector3d offset_m = place_m - origin_m_;
  if (has_ground_) offset_m.z() = 0;
  const double ahead_m = offset_m.dot(forward_);
  const double aside_m = (offset_m - ahead_m * forward_).norm();
  return {offset_m.norm(), ahead_m > 0, ahead_m > 0 && aside_m <= half_path_width_m_};
}

double SheetView::lead_on_sheet_m(const Eigen::Vector3d& place_m) const {
  return normal_.dot(place_m - laser_m_);
}

std::optional<bool> SheetView::shows_gone(const Hazard& hazard, bool by_line) const {
  const double lead_m = lead_on_sheet_m(hazard.position_m);
  const bool sweeps = normal_.dot(forward_) >= min_sweeping_slope;
  if (!by_line &&
      (lead_m > sheet_thickness_m || -lead_m > (sweeps ? swept_thickness_m : sheet_thickness_m)))
    return std::nullopt;
  const Ray own = ray_to(hazard.position_m);
  const auto contradicts = [&](const Ray& ray) {
    return hazard.is_drop ? !ray.ends_in_drop && ray.length_m > own.length_m - ray.margin_m
                          : ray.length_m > own.length_m + ray.margin_m;
  };
  if (by_line && hazard.line < rays_by_line_.size() && rays_by_line_[hazard.line])
    return contradicts(*rays_by_line_[hazard.line]);

  const double max_miss_rad = max_ray_miss_m / own.length_m;
  const auto first_from = [&](double misses) {
    return std::ranges::lower_bound(rays_by_angle_, own.angle_rad + misses * max_miss_rad, {},
                                    &Ray::angle_rad);
  };
  if (first_from(-1) == first_from(1)) return std::nullopt;
  return std::all_of(first_from(-2), first_from(2), contradicts);
}

}  // namespace rangeline
