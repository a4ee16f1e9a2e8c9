// Converts a rig's calibration into kernel::Geometry, which kernels/triangulate.cl uses.
#include <algorithm>
#include <cmath>

#include "core/engine/kernel_params.hpp"
#include "core/rig/geometry.hpp"
#include "core/scan/guard.hpp"

namespace rangeline {
namespace {

/// A stripe this close to the horizon, where the range is infinite, is `too_far`. At this distance
/// from it, an error of half a pixel already changes the range by a quarter.
constexpr double horizon_px = 2;

float to_float(double value) { return static_cast<float>(value); }

void set_plane_model(const LaserPlane& plane, const Lens& lens, kernel::Geometry& geometry) {
  geometry.model = kernel::MODEL_PLANE;
  std::ranges::transform(plane.normal, geometry.plane,
                         [&](double n) { return to_float(n / plane.distance_m); });
  geometry.bow = to_float(-plane.bow * plane.distance_m /
                          std::pow(std::hypot(plane.normal[0], plane.normal[1]), 2));
  std::ranges::transform(plane.covariance, geometry.plane_covariance, to_float);
  // A relative error in range is an error in the scale of normal / distance.
  for (int i = 0; i < 9; ++i)
    geometry.plane_covariance[i] +=
        to_float(std::pow(plane.range_error, 2)) * geometry.plane[i / 3] * geometry.plane[i % 3];
  geometry.horizon = to_float(
      horizon_px * std::hypot(geometry.plane[0] / lens.fx_px, geometry.plane[1] / lens.fy_px));
}

void set_angular_model(const AngularModel& model, kernel::Geometry& geometry) {
  geometry.model = kernel::MODEL_ANGULAR;
  const Direction nearer = model.nearer_is;
  geometry.nearer[nearer == Direction::up || nearer == Direction::down ? 1 : 0] =
      nearer == Direction::up || nearer == Direction::left ? -1 : 1;
  geometry.zero_px = to_float(model.zero_px) * (geometry.nearer[0] + geometry.nearer[1]);
  const AngularModel::Fit& first = model.fits.front();
  const AngularModel::Fit& second = model.fits.back();
  // The model switches fits where their two angles are equal. If they have the same slope there is
  // no such position, and the first fit applies everywhere.
  const bool parallel = first.rad_per_px == second.rad_per_px;
  geometry.switch_px = parallel ? -HUGE_VALF
                                : to_float((second.offset_rad - first.offset_rad) /
                                           (first.rad_per_px - second.rad_per_px));
  for (std::size_t i = 0; i < 2; ++i) {
    const AngularModel::Fit& fit = i == 0 ? first : second;
    geometry.fit[i][0] = to_float(fit.rad_per_px);
    geometry.fit[i][1] = to_float(fit.offset_rad);
    std::ranges::transform(fit.covariance, geometry.fit_covariance[i], to_float);
  }
  geometry.baseline_m = to_float(model.baseline_m);
  geometry.offset_m = to_float(model.offset_m);
  geometry.horizon = to_float(horizon_px * second.rad_per_px);
}

/// Sets an angular model's corrections and uncertainties away from the middle of the picture. If a
/// fitted model has not measured these, typical uncertainties are assumed. A model that the user
/// typed in, which has no covariance, is taken as exact.
void set_off_centre_terms(const Rig& rig, Size frame_size, kernel::Geometry& geometry) {
  constexpr double default_focal_error = 0.25;
  constexpr double default_slant_error_rad = 0.01;
  const AngularModel& model = *rig.angular;
  const bool fitted = model.fits.front().covariance[3] > 0;
  geometry.range_in_laser_plane = model.focal_error > 0 && !rig.lens;
  geometry.focal_error = to_float(rig.lens                              ? 0
                                  : model.focal_error > 0               ? model.focal_error
                                  : fitted && model.sides_error_px == 0 ? default_focal_error
                                                                        : 0);
  geometry.half_side_px =
      to_float((geometry.nearer[0] == 0 ? frame_size.width : frame_size.height) / 2.0);
  if (rig.settings.shape == Shape::dot) return;
  std::ranges::transform(model.sides_px, geometry.sides_px, to_float);
  geometry.sides_error_px = to_float(model.sides_error_px > 0 || !fitted
                                         ? model.sides_error_px
                                         : default_slant_error_rad * geometry.half_side_px);
}

}  // namespace

kernel::Geometry kernel_geometry(const Rig& rig, Size frame_size) {
  const auto lens = effective_lens(rig, frame_size);
  if (!rig.calibrated() || !lens) return {.model = kernel::MODEL_NONE};
  const Interval range_m = rig.settings.range_m.value_or(Interval{0, HUGE_VAL});
  const Interval height_m = rig.settings.height_m.value_or(Interval{-HUGE_VAL, HUGE_VAL});
  kernel::Geometry geometry{
      .fisheye = lens->model == DistortionModel::equidistant,
      .fx = to_float(lens->fx_px),
      .fy = to_float(lens->fy_px),
      .cx = to_float(lens->cx_px),
      .cy = to_float(lens->cy_px),
      .near_m = to_float(range_m.min),
      // A guard must know of everything within its reach.
      .far_m = to_float(std::max(range_m.max, rig.settings.guard_m.value_or(0))),
      .height_min_m = to_float(height_m.min),
      .height_max_m = to_float(height_m.max)};
  std::ranges::transform(lens->distortion, geometry.distortion, to_float);
  if (rig.laser_plane) set_plane_model(*rig.laser_plane, *lens, geometry);
  if (rig.angular) {
    set_angular_model(*rig.angular, geometry);
    set_off_centre_terms(rig, frame_size, geometry);
  }
  const Eigen::Isometry3d pose = robot_from_optical(rig.mounting.value_or(Mounting{}));
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(geometry.to_robot[0]) =
      pose.affine().cast<float>();
  geometry.robot_coordinates = moving_coordinates(rig) == Coordinates::robot;
  const auto drop_m = rig.settings.guard_m ? dangerous_drop_m(rig) : rig.settings.drop_m;
  geometry.drop_below_m = -to_float(drop_m.value_or(HUGE_VAL));
  return geometry;
}

}  // namespace rangeline
