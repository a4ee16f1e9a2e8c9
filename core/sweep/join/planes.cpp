#include "core/sweep/join/planes.hpp"

#include <algorithm>

#include "core/base/averages.hpp"

namespace rangeline::joining {

FittedPlane fit_plane(const std::vector<Eigen::Vector3d>& points_m, FittedPlane guess,
                      double band_m) {
  constexpr int iterations = 6;
  constexpr double min_sigma_per_band = 0.02;
  FittedPlane plane = std::move(guess);
  double limit_m = band_m;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Eigen::Vector3d u = plane.normal.unitOrthogonal();
    const Eigen::Vector3d v = plane.normal.cross(u);
    Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
    Eigen::Vector3d sums = Eigen::Vector3d::Zero();
    std::vector<double> heights_m;
    for (const Eigen::Vector3d& point : points_m) {
      const double height = plane.height_of(point);
      if (std::abs(height) > limit_m) continue;
      const Eigen::Vector3d terms(u.dot(point - plane.point_m), v.dot(point - plane.point_m), 1);
      products += terms * terms.transpose();
      sums += height * terms;
      heights_m.push_back(height);
    }
    plane.sigma_m = std::max(robust_sigma(heights_m), min_sigma_per_band * band_m);
    if (heights_m.empty()) break;
    // This damps the slope in a direction in which the points spread by less than the band.
    products.diagonal().head<2>().array() += products(2, 2) * band_m * band_m;
    const Eigen::Vector3d change = products.inverse() * sums;
    plane.point_m += change.z() * plane.normal;
    plane.normal = (plane.normal - change.x() * u - change.y() * v).normalized();
    limit_m = std::min(band_m, plane.thickness_m());
  }
  return plane;
}

}  // namespace rangeline::joining
