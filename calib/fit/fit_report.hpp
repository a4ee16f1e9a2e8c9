#pragma once

#include <Eigen/Core>

#include "calib/fit/bundle.hpp"
#include "calib/model/report.hpp"

namespace rangeline::calib {

/// Of the rays (x, y, 1) that meet the laser's plane at depth `z_m`, returns the one nearest to the
/// optical axis.
Eigen::Vector3d middle_ray(const Eigen::Vector3d& laser, double z_m);

/// The row at which middle_ray() is seen, or its column if the stripe is upright.
double middle_pixel(const Eigen::Vector3d& laser, const Lens& lens, double z_m);

/// Adds the fitted curve to the report, and the expected errors from the nearest view to four times
/// the farthest. The report must already have its rig and its views' distances. `noise_px` is the
/// scatter of one point.
void add_expected_errors(Report& report, double noise_px);

/// Adjusts a bundle whose surfaces have their stripes, and fills in the report: the rig, which is
/// `base` with the new geometry and its covariance, each view's residuals and held-out error, and
/// the expected errors. `noise_px` is the scatter of one point of the stripe.
void report_plane(Bundle bundle, const Rig& base, double noise_px, Report& report);

}  // namespace rangeline::calib
