#include "core/sweep/join/foot_height.hpp"

#include <algorithm>

#include "core/sweep/statistics.hpp"

namespace rangeline::joining {
namespace {

/// The lower end of one profile.
struct StripeEnd {
  double height_m = 0;
  bool upright = false;  ///< The stripe runs steeply down to it, as it does on a wall.
};

StripeEnd lower_end(const PosedProfile& profile, double length_m) {
  // An underside turns out of sight only where it is much flatter than this.
  constexpr double upright_cos = 0.8;
  std::vector<Eigen::Vector3d> points_m;
  for (const ProfilePoint& point : profile.points)
    points_m.emplace_back(profile.cloud_from_optical * point.position_m.cast<double>());
  std::ranges::sort(points_m, {}, [](const Eigen::Vector3d& point) { return point.z(); });
  const Eigen::Vector3d& lowest = points_m.front();
  const auto above = std::ranges::find_if(
      points_m, [&](const Eigen::Vector3d& point) { return point.z() > lowest.z() + length_m; });
  return {lowest.z(), above != points_m.end() && (*above - lowest).normalized().z() > upright_cos};
}

}  // namespace

double unlit_table_height_m(const PosedProfiles& profiles, const TableMotion& given,
                            const TableMotion& refined) {
  // The next two are shares of the camera's distance, and come to about one pixel and eight.
  constexpr double end_error = 0.001;
  constexpr double wall_length = 0.01;
  constexpr double lowest_share = 0.1;
  constexpr double min_upright_share = 0.3;
  constexpr double height_error_per_shift = 3;
  const double distance_m = refined.origin_m.norm();
  std::vector<StripeEnd> ends;
  std::vector<double> heights_m;
  for (const PosedProfile& profile : profiles) {
    if (profile.points.empty()) continue;
    ends.push_back(lower_end(profile, wall_length * distance_m));
    heights_m.push_back(ends.back().height_m);
  }
  const double foot_m = quantile(heights_m, lowest_share);
  const double error_m = end_error * distance_m;
  // No part of the object can be under the table, but a stripe may end a little above it.
  if (foot_m < -error_m) return foot_m;
  if (foot_m < 2 * error_m) return 0;

  // An object may also seem to float because its underside is hidden. So the table is raised only
  // to where walls end, and only if the calibration has proved to be about that far off sideways.
  const auto walls = std::ranges::count_if(ends, [&](const StripeEnd& end) {
    return end.upright && std::abs(end.height_m - foot_m) < 2 * error_m;
  });
  const double shift_m = (refined.origin_m - given.origin_m).cross(given.up).norm();
  const bool stands_there =
      share_of(walls, ends.size()) > min_upright_share && foot_m < height_error_per_shift * shift_m;
  return stands_there ? foot_m - error_m / 2 : 0;
}

}  // namespace rangeline::joining
