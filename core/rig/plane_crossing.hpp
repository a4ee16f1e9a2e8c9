#pragma once

#include <Eigen/Core>
#include <array>

#include "rangeline/rig.hpp"

namespace rangeline {

/// Whether the line in which two planes meet passes through the picture, at an inverse depth above
/// `min_inverse_depth_per_m`. The planes are given as normal / distance, so that plane · ray is the
/// inverse depth on a ray. The picture reaches from pixel (0, 0) to `far_corner_px`, and the lens's
/// distortion is ignored.
inline bool planes_meet_in_view(const Eigen::Vector3d& a, const Eigen::Vector3d& b,
                                const Lens& lens, const Eigen::Vector2i& far_corner_px,
                                double min_inverse_depth_per_m) {
  const auto ray_at = [&](int u, int v) {
    return Eigen::Vector3d((u - lens.cx_px) / lens.fx_px, (v - lens.cy_px) / lens.fy_px, 1);
  };
  const int right = far_corner_px.x();
  const int bottom = far_corner_px.y();
  const std::array corners{ray_at(0, 0), ray_at(right, 0), ray_at(right, bottom),
                           ray_at(0, bottom)};
  const Eigen::Vector3d difference = a - b;
  // A line that is in view leaves the picture through a side, where the two inverse depths are
  // equal.
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Eigen::Vector3d& from = corners.at(i);
    const Eigen::Vector3d& to = corners.at((i + 1) % corners.size());
    const double share = difference.dot(from) / difference.dot(from - to);
    if (share >= 0 && share <= 1 && a.dot(from + share * (to - from)) > min_inverse_depth_per_m)
      return true;
  }
  return false;
}

}  // namespace rangeline
