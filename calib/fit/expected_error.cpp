// Propagates a rig's covariance, and the noise of one point, to errors in distance.
#include <cmath>

#include "calib/fit/fit_report.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

ExpectedError error_at(double z_m, const LaserPlane& plane, const Lens& lens, double noise_px) {
  const Eigen::Vector3d laser = Eigen::Vector3d(plane.normal.data()) / plane.distance_m;
  const Eigen::Vector3d ray = middle_ray(laser, z_m);
  const double variance = ray.dot(Eigen::Matrix3d(plane.covariance.data()) * ray);
  // The plane gives 1 / z, and an error in 1 / z is z² times as large in z.
  return {z_m, z_m * z_m * std::sqrt(variance),
          z_m * z_m * laser.head<2>().norm() * noise_px / lens.fx_px};
}

ExpectedError error_at(double z_m, const AngularModel& model, double noise_px) {
  const AngularModel::Fit& fit = model.fits.front();
  const double angle = std::atan2(model.baseline_m, z_m - model.offset_m);
  const double m_per_rad = model.baseline_m / std::pow(std::sin(angle), 2);
  const Eigen::Vector2d slopes((angle - fit.offset_rad) / fit.rad_per_px, 1);
  const double variance = slopes.dot(Eigen::Matrix2d(fit.covariance.data()) * slopes);
  return {z_m, m_per_rad * std::sqrt(variance), m_per_rad * fit.rad_per_px * noise_px};
}

/// The row or column at which the angular model sees the laser at depth `z_m`.
double pixel_at(double z_m, const AngularModel& model) {
  const double angle = std::atan2(model.baseline_m, z_m - model.offset_m);
  const auto p_of = [&](const AngularModel::Fit& fit) {
    return (angle - fit.offset_rad) / fit.rad_per_px;
  };
  // A model may have two fits, which meet at one p. The first holds beyond that p.
  const AngularModel::Fit& first = model.fits.front();
  const AngularModel::Fit& second = model.fits.back();
  const double p_px = first.rad_per_px > second.rad_per_px ? std::min(p_of(first), p_of(second))
                                                           : std::max(p_of(first), p_of(second));
  return model.zero_px +
         (model.nearer_is == Direction::up || model.nearer_is == Direction::left ? -p_px : p_px);
}

}  // namespace

Eigen::Vector3d middle_ray(const Eigen::Vector3d& laser, double z_m) {
  const double share = (1 / z_m - laser.z()) / laser.head<2>().squaredNorm();
  return {share * laser.x(), share * laser.y(), 1};
}

double middle_pixel(const Eigen::Vector3d& laser, const Lens& lens, double z_m) {
  return project(lens, middle_ray(laser, z_m))[is_upright(laser) ? 0 : 1];
}

void add_expected_errors(Report& report, double noise_px) {
  const Rig& rig = report.rig.value();
  const auto [near_m, far_m] = calibrated_span_m(report);
  constexpr int pieces = 40;
  for (int i = 0; i <= pieces; ++i) {
    const double z_m = 0.9 * near_m * std::pow(1.2 * far_m / near_m, 1.0 * i / pieces);
    report.curve.push_back({z_m, rig.angular ? pixel_at(z_m, *rig.angular)
                                             : middle_pixel(sheet_of(rig), rig.lens.value(), z_m)});
  }
  for (ViewReport& view : report.views) {
    if (rig.angular && view.residual_m)
      view.pixel = pixel_at(view.distance_m.value() + *view.residual_m, *rig.angular);
  }
  for (const double z_m : {near_m, std::sqrt(near_m * far_m), far_m, 2 * far_m, 4 * far_m}) {
    ExpectedError error = rig.angular
                              ? error_at(z_m, *rig.angular, noise_px)
                              : error_at(z_m, rig.laser_plane.value(), rig.lens.value(), noise_px);
    error.extrapolated = z_m > far_m;
    report.expected.push_back(error);
  }
}

}  // namespace rangeline::calib
