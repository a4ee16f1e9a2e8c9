#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>

#include "calib/pixels.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// The part of a stripe that lies on one flat surface, and so is straight once undistorted.
struct StripeLine {
  Pixels samples;  ///< A few points along it, each the most typical of its stretch.
  Eigen::Vector3d first_ray;
  Eigen::Vector3d last_ray;
  double weight = 0;      ///< Of all its points.
  double scatter_px = 0;  ///< Of single points around it.
};

/// How much a point seen along the ray (x, y, 1) speaks for the surface; 0 rules it out.
using RayWeight = std::function<double(const Eigen::Vector3d& ray)>;

/// The straight line through the greatest weight of points, if enough of them lie on one.
std::optional<StripeLine> straightest_part(const Pixels& stripe, const Lens& lens,
                                           const RayWeight& weight_of);

}  // namespace rangeline::calib
