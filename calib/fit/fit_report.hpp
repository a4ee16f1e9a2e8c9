#pragma once

#include <Eigen/Core>

#include "calib/fit/joint_fit.hpp"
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

/// Adds the fitted lens to the report, and each board's reprojection error.
void report_lens(const Bundle& bundle, Report& report);

/// Fills in the report for one laser: the rig, which is `base` with the new geometry and its
/// covariance, each view's residuals and held-out error, and the expected errors. `noise_px` is the
/// scatter of one point of the stripe.
void report_laser(const JointFit& fit, std::size_t laser, const Rig& base, double noise_px,
                  Report& report);

/// Says how far the lasers disagree about a surface that was held out of the fit. Returns nothing
/// if there is one laser, or if the views are too few to hold any out.
std::optional<Fact> disagreement_of_lasers(const JointFit& fit);

/// Says where a laser sits, as in "60.0 mm above the lens".
std::string place_text(const Eigen::Vector3d& laser);

/// Fits a bundle that has the stripes of one laser, and reports the lens and that laser.
void report_plane(Bundle bundle, const Rig& base, double noise_px, Report& report);

}  // namespace rangeline::calib
