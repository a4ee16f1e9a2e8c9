#pragma once

#include "core/sweep/join/posed_profiles.hpp"

namespace rangeline::joining {

/// The space that the camera has looked through, on its way to the stripe. That includes the rays
/// to the table and the background.
class FreeSpace {
 public:
  struct Limits {
    float clearance_m = 0;  ///< Rays must pass on both sides of a point by at least this much,
    float gap_m = 0;        ///< with no wider gap between them,
    float depth_m = 0;      ///< and end at least this far behind it.
  };

  FreeSpace(const PosedProfiles& profiles, const Limits& limits);

  /// Whether the rays of consecutive profiles have swept across a point of the cloud. That cannot
  /// happen to a real surface, unless it is thinner than the gap between them.
  [[nodiscard]] bool contains(const Eigen::Vector3f& point_m) const;

  /// The rays of one profile, in a frame whose y axis is along the stripe and whose z axis is the
  /// optical axis. They are sorted into even bins of y / z.
  struct Fan {
    struct Ray {
      float slope = 0;    ///< x / z
      float depth_m = 0;  ///< 0 if the stripe is broken here.
    };
    Eigen::Isometry3f from_cloud;
    float first_bin = 0;
    float bins_per_slope = 0;
    std::vector<Ray> rays;
  };

 private:
  std::vector<std::vector<Fan>> passes_;
  Limits limits_;
};

}  // namespace rangeline::joining
