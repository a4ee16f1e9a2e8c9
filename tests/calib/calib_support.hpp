#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "calib/model/report.hpp"
#include "core/rig/geometry.hpp"
#include "core/sim/simulator.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::calib {

using testing::error_of;
using testing::mentions;

inline constexpr Size small_size{640, 360};

inline Eigen::Vector3d laser_of(const Rig& rig) {
  const LaserPlane& plane = rig.laser_plane.value();
  return Eigen::Vector3d(plane.normal.data()) / plane.distance_m;
}

/// The point on the true rig's sheet of light at depth `z_m` and `x_m` to the side.
inline Eigen::Vector3d on_laser(const Rig& truth, double x_m, double z_m) {
  const Eigen::Vector3d laser = laser_of(truth);
  const double sag = bow_per_m_of(truth) * x_m * x_m / z_m;
  return {x_m, (1 - sag - laser.x() * x_m - laser.z() * z_m) / laser.y(), z_m};
}

/// The range that `fitted` gives for a point that the true rig sees, less the true range.
inline double range_error_m(const Rig& fitted, const Rig& truth, const Eigen::Vector3d& point) {
  const auto ray = unproject(fitted.lens.value(), project(truth.lens.value(), point)).value();
  return ray.norm() / inverse_depth(laser_of(fitted), bow_per_m_of(fitted), ray) - point.norm();
}

/// The largest relative error over the middle of the picture, from 0.4 m to `far_m`.
inline double worst_range_error(const Report& report, const Rig& truth, double far_m = 1) {
  if (!report.rig) ADD_FAILURE() << details_text(report) << report.verdict;
  double worst = 0;
  for (const double z_m : {0.4, 0.7, far_m}) {
    for (const double side : {-0.35, 0.0, 0.35}) {
      const Eigen::Vector3d point = on_laser(truth, side * z_m, z_m);
      worst =
          std::max(worst, std::abs(range_error_m(report.rig.value(), truth, point)) / point.norm());
    }
  }
  return worst;
}

inline ::testing::AssertionResult is_refused(const Report& report, std::string_view reason) {
  if (report.rig || report.grade != Grade::refused) {
    return ::testing::AssertionFailure() << "not refused: " << report.verdict;
  }
  return mentions(report.verdict, {"Not calibrated", reason});
}

}  // namespace rangeline::calib
