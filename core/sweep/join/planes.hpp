#pragma once

#include <Eigen/Geometry>
#include <vector>

namespace rangeline::joining {

struct FittedPlane {
  Eigen::Vector3d normal;
  Eigen::Vector3d point_m;
  double sigma_m = 0;  ///< The scatter of its points.

  [[nodiscard]] double height_of(const Eigen::Vector3d& at) const {
    return normal.dot(at - point_m);
  }
  /// Up to this height, a point may belong to the plane.
  [[nodiscard]] double thickness_m() const { return 3.5 * sigma_m; }
};

/// Fits a plane to the points near a guess, at first to those within `band_m`. If they lie along a
/// line, the plane keeps the guess's slope across that line.
FittedPlane fit_plane(const std::vector<Eigen::Vector3d>& points_m, FittedPlane guess,
                      double band_m);

}  // namespace rangeline::joining
