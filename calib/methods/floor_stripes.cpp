#include "calib/methods/floor_stripes.hpp"

#include <algorithm>

#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/laser_splitter.hpp"

namespace rangeline::calib {
namespace {

/// Whether a laser's sheet meets the ground of this mounting within reach, and not behind the lens.
bool meets_the_ground(const Rig& laser, const Mounting& mounting) {
  constexpr double farthest_in_lens_heights = 30;
  const Eigen::Isometry3d robot = robot_from_optical(mounting);
  const Eigen::Vector3d ground = -robot.linear().row(2).transpose() / mounting.height_m;
  const Eigen::Vector3d sheet = sheet_of(laser);
  // The planes meet along a line. This is its point nearest to the lens.
  const Eigen::Vector3d along = ground.cross(sheet);
  const Eigen::Vector3d nearest = (sheet - ground).cross(along) / along.squaredNorm();
  const bool runs_ahead = std::abs(along.normalized().z()) > 0.5;
  return nearest.norm() < farthest_in_lens_heights * mounting.height_m &&
         (runs_ahead || nearest.z() > 0);
}

/// The share of the other lasers' points that lie clearly beneath a floor.
double share_beneath(const LaserFloor& found, const Scan& scan, const Rig& rig, Size frame_size) {
  constexpr double tolerance_share = 0.01;  // Of a point's distance.
  const Eigen::Isometry3d robot = robot_from_optical(found.floor.mounting);
  std::vector<double> beneath;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    if (i == found.laser) continue;
    const PointLocator locate(rig_of_one_laser(rig, i), frame_size);
    const Scan other = scan_of_one_laser(scan, rig, i);
    for (const Point& point : other.points) {
      if (const auto at = locate(point))
        beneath.push_back((robot * *at).z() < -tolerance_share * at->norm() ? 1 : 0);
    }
  }
  return mean(beneath);
}

}  // namespace

std::vector<std::size_t> lasers_for_the_floor(const Rig& rig) {
  std::vector<std::size_t> lines;
  std::vector<std::size_t> meeting;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const Rig laser = rig.of_laser(i);
    if (laser.settings.shape == Shape::dot) continue;
    lines.push_back(i);
    if (rig.mounting && rig.mounting->height_m > 0 && meets_the_ground(laser, *rig.mounting))
      meeting.push_back(i);
  }
  return meeting.empty() ? lines : meeting;
}

std::vector<LaserFloor> floors_of_lasers(const Scan& scan, const Rig& rig, Size frame_size,
                                         const Mounting& guess) {
  constexpr double stray_share = 0.05;
  std::vector<LaserFloor> floors;
  // Floors are ranked by the share of points beneath them. Shares up to `stray_share` are outliers
  // and count as equal. In a tie, the floor whose stripe is farthest from the camera comes first.
  std::array<std::pair<double, double>, Laser::most> ranks{};
  for (const std::size_t i : lasers_for_the_floor(rig)) {
    const auto floor =
        find_floor(scan_of_one_laser(scan, rig, i), rig_of_one_laser(rig, i), frame_size, guess);
    if (!floor) continue;
    floors.push_back({i, *floor});
    ranks.at(i) = {std::max(share_beneath(floors.back(), scan, rig, frame_size), stray_share),
                   -floor->distance_m};
  }
  std::ranges::stable_sort(floors, {},
                           [&](const LaserFloor& found) { return ranks.at(found.laser); });
  return floors;
}

}  // namespace rangeline::calib
