#include <algorithm>
#include <cmath>

#include "core/ranging/geometry.hpp"
#include "core/ranging/kernel_params.hpp"

namespace rangeline {
namespace {

/// Closer to infinity than this, half a pixel moves the range by a quarter.
constexpr double horizon_px = 2;

float single(double value) { return static_cast<float>(value); }

void describe_plane(const LaserPlane& plane, const Lens& lens, kernel::Geometry& geometry) {
  geometry.model = kernel::MODEL_PLANE;
  std::ranges::transform(plane.normal, geometry.plane,
                         [&](double n) { return single(n / plane.distance_m); });
  std::ranges::transform(plane.covariance, geometry.plane_covariance, single);
  geometry.horizon = single(
      horizon_px * std::hypot(geometry.plane[0] / lens.fx_px, geometry.plane[1] / lens.fy_px));
}

void describe_angular(const AngularModel& model, kernel::Geometry& geometry) {
  geometry.model = kernel::MODEL_ANGULAR;
  const Direction nearer = model.nearer_is;
  geometry.nearer[nearer == Direction::up || nearer == Direction::down ? 1 : 0] =
      nearer == Direction::up || nearer == Direction::left ? -1 : 1;
  geometry.zero_px = single(model.zero_px) * (geometry.nearer[0] + geometry.nearer[1]);
  const AngularModel::Fit& first = model.fits.front();
  const AngularModel::Fit& second = model.fits.back();
  // Parallel fits never agree, and then the first holds everywhere.
  const bool parallel = first.rad_per_px == second.rad_per_px;
  geometry.switch_px =
      parallel
          ? -HUGE_VALF
          : single((second.offset_rad - first.offset_rad) / (first.rad_per_px - second.rad_per_px));
  for (std::size_t i = 0; i < 2; ++i) {
    const AngularModel::Fit& fit = i == 0 ? first : second;
    geometry.fit[i][0] = single(fit.rad_per_px);
    geometry.fit[i][1] = single(fit.offset_rad);
    std::ranges::transform(fit.covariance, geometry.fit_covariance[i], single);
  }
  geometry.baseline_m = single(model.baseline_m);
  geometry.offset_m = single(model.offset_m);
  geometry.horizon = single(horizon_px * second.rad_per_px);
}

}  // namespace

kernel::Geometry kernel_geometry(const Rig& rig, Size frame_size) {
  const auto lens = effective_lens(rig, frame_size);
  if (!rig.calibrated() || !lens) return {.model = kernel::MODEL_NONE};
  const Interval range_m = rig.settings.range_m.value_or(Interval{0, HUGE_VAL});
  const Interval height_m = rig.settings.height_m.value_or(Interval{-HUGE_VAL, HUGE_VAL});
  kernel::Geometry geometry{.fisheye = lens->model == DistortionModel::equidistant,
                            .fx = single(lens->fx_px),
                            .fy = single(lens->fy_px),
                            .cx = single(lens->cx_px),
                            .cy = single(lens->cy_px),
                            .near_m = single(range_m.min),
                            .far_m = single(range_m.max),
                            .height_min_m = single(height_m.min),
                            .height_max_m = single(height_m.max)};
  std::ranges::transform(lens->distortion, geometry.distortion, single);
  if (rig.laser_plane) describe_plane(*rig.laser_plane, *lens, geometry);
  if (rig.angular) describe_angular(*rig.angular, geometry);
  const Eigen::Isometry3d pose = robot_from_optical(rig.mounting.value_or(Mounting{}));
  for (int i = 0; i < 4; ++i) geometry.up[i] = single(pose(2, i));
  return geometry;
}

}  // namespace rangeline
