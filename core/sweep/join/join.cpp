#include "core/sweep/profiles.hpp"

namespace rangeline {

Eigen::Isometry3d cloud_from_fixed(const SweepProfiles& profiles) {
  if (!profiles.turntable) return Eigen::Isometry3d::Identity();
  const Eigen::Vector3d origin(profiles.turntable->point_m.data());
  Eigen::Vector3d up = Eigen::Vector3d(profiles.turntable->axis.data()).normalized();
  if (up.dot(origin) > 0) up = -up;
  const Eigen::Vector3d right = origin.cross(up).normalized();
  Eigen::Isometry3d optical_from_table(Eigen::Translation3d{origin});
  optical_from_table.linear() << right, up.cross(right), up;
  return (profiles.profiles.front()->fixed_from_optical * optical_from_table).inverse();
}

JoinedSweep join_profiles(const SweepProfiles& profiles, const SweepSettings& /*settings*/,
                          const Progress& /*progress*/) {
  JoinedSweep joined{.cloud = {.lasers = profiles.lasers}};
  for (const auto& profile : profiles.profiles) {
    const Eigen::Isometry3f to_cloud =
        (cloud_from_fixed(profiles) * profile->fixed_from_optical).cast<float>();
    for (const ProfilePoint& point : profile->points) {
      const Eigen::Vector3f at = to_cloud * point.position_m;
      const Eigen::Vector3f normal = to_cloud.linear() * -point.position_m.normalized();
      joined.cloud.points.push_back({{at.x(), at.y(), at.z()},
                                     {normal.x(), normal.y(), normal.z()},
                                     point.sigma_m,
                                     point.rgb,
                                     static_cast<std::uint8_t>(profile->laser)});
    }
  }
  return joined;
}

}  // namespace rangeline
