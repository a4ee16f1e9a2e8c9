#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/engine/plan.hpp"
#include "core/image/pixel_format.hpp"
#include "core/rig/geometry.hpp"
#include "core/scan/guard.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline {
namespace {

/// Closer to infinity than this, half a pixel moves the range by a quarter.
constexpr double horizon_px = 2;

float single(double value) { return static_cast<float>(value); }

void describe_plane(const LaserPlane& plane, const Lens& lens, kernel::Geometry& geometry) {
  geometry.model = kernel::MODEL_PLANE;
  std::ranges::transform(plane.normal, geometry.plane,
                         [&](double n) { return single(n / plane.distance_m); });
  geometry.bow = single(-plane.bow * plane.distance_m /
                        std::pow(std::hypot(plane.normal[0], plane.normal[1]), 2));
  std::ranges::transform(plane.covariance, geometry.plane_covariance, single);
  for (int i = 0; i < 9; ++i)
    geometry.plane_covariance[i] +=
        single(std::pow(plane.range_error, 2)) * geometry.plane[i / 3] * geometry.plane[i % 3];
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

/// What an angular model leaves open away from the middle of the picture. A typed one, which has no
/// covariance, is taken at its word.
void describe_sides(const Rig& rig, Size frame_size, kernel::Geometry& geometry) {
  constexpr double usual_focal_error = 0.25;
  constexpr double usual_slant_rad = 0.01;
  const AngularModel& model = *rig.angular;
  const bool fitted = model.fits.front().covariance[3] > 0;
  geometry.within_sheet = model.focal_error > 0 && !rig.lens;
  geometry.focal_error = single(rig.lens                              ? 0
                                : model.focal_error > 0               ? model.focal_error
                                : fitted && model.sides_error_px == 0 ? usual_focal_error
                                                                      : 0);
  geometry.half_side_px =
      single((geometry.nearer[0] == 0 ? frame_size.width : frame_size.height) / 2.0);
  if (rig.settings.shape == Shape::dot) return;
  std::ranges::transform(model.sides_px, geometry.sides_px, single);
  geometry.sides_error_px =
      single(model.sides_error_px > 0 || !fitted ? model.sides_error_px
                                                 : usual_slant_rad * geometry.half_side_px);
}

using Weights = std::array<double, 3>;
constexpr Weights luma_weights{0.299, 0.587, 0.114};

double degrees_up(double from_deg, double to_deg) {
  return std::fmod(to_deg - from_deg + 360, 360);
}

kernel::Gate kernel_gate(const Settings& settings, bool mono) {
  const Interval hue = hue_window_deg(settings);
  const ColourGate& gate = settings.gate();
  // A colour cast can give a pale stripe any hue, so the model judges those, unless the user has
  // narrowed the window or moved it off the laser's colour.
  const double span_deg = hue.max - hue.min == 360 ? 360 : degrees_up(hue.min, hue.max);
  const bool spares_pale_lines =
      settings.detector == Detector::stripe && settings.shape == Shape::line && span_deg >= 110 &&
      degrees_up(hue.min, settings.laser_hue_deg.value_or(0)) <= span_deg;
  return {.mono = mono,
          .hue_start_deg = static_cast<float>(std::fmod(hue.min, 360)),
          .hue_span_deg = static_cast<float>(span_deg),
          .palest_hue = spares_pale_lines ? 0.4F : 0,
          .saturation_min = static_cast<float>(gate.saturation.min),
          .saturation_max = static_cast<float>(gate.saturation.max),
          .lightness_min = static_cast<float>(gate.lightness.min),
          .lightness_max = static_cast<float>(gate.lightness.max)};
}

/// The hue to search for: the laser's, unless the hue window has been moved to another colour.
double searched_hue_deg(double laser_deg, const kernel::Gate& gate) {
  const double middle_deg = gate.hue_start_deg + gate.hue_span_deg / 2;
  const bool near =
      std::abs(std::remainder(laser_deg - middle_deg, 360)) <= gate.hue_span_deg / 2 + 30;
  return near ? laser_deg : middle_deg;
}

/// Whole sixteenths in proportion to `weights` that add up to one.
void to_sixteenths(const Weights& weights, std::span<int, 3> sixteenths) {
  const double scale = 16 / (weights[0] + weights[1] + weights[2]);
  sixteenths[0] = static_cast<int>(std::lround(scale * weights[0]));
  sixteenths[2] = 16 - static_cast<int>(std::lround(scale * (weights[0] + weights[1])));
  sixteenths[1] = 16 - sixteenths[0] - sixteenths[2];
}

/// The channels that the laser leaves dark are mixed as luma mixes them: green is the least noisy,
/// and red lasers leak into blue.
void weigh_channels(double hue_deg, kernel::Params& params) {
  Weights laser{};
  Weights other{};
  const auto sine = [](double degrees) { return std::sin(degrees * std::numbers::pi / 180); };
  const double from_yellow = params.gate.mono != 0 ? 0 : hue_deg > 60 && hue_deg <= 240 ? 1 : -1;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    params.side_weight[channel] =
        static_cast<float>(from_yellow * sine(120.0 * static_cast<double>(channel) - hue_deg));
    const double apart_deg =
        std::abs(std::remainder(hue_deg - 120.0 * static_cast<double>(channel), 360));
    laser.at(channel) = std::clamp(2 - apart_deg / 60, 0.0, 1.0);
    other.at(channel) = (1 - laser.at(channel)) * luma_weights.at(channel);
  }
  to_sixteenths(params.gate.mono != 0 ? luma_weights : laser, params.laser_weight);
  to_sixteenths(params.gate.mono != 0 ? luma_weights : other, params.other_weight);
}

/// To `classic` any surface of the laser's colour is a run, so it stops at narrower ones.
double widest_px(const Settings& settings) {
  const double asked_px = settings.width_px.max;
  return settings.detector == Detector::classic ? std::min(asked_px, 64.0) : asked_px;
}

kernel::Box kernel_roi(const Settings& settings, Size size) {
  const Region roi = settings.roi.value_or(Region{0, 0, size.width, size.height});
  return {roi.x, roi.y, std::min(roi.x + roi.width, size.width) - 1,
          std::min(roi.y + roi.height, size.height) - 1};
}

}  // namespace

kernel::Geometry kernel_geometry(const Rig& rig, Size frame_size) {
  const auto lens = effective_lens(rig, frame_size);
  if (!rig.calibrated() || !lens) return {.model = kernel::MODEL_NONE};
  const Interval range_m = rig.settings.range_m.value_or(Interval{0, HUGE_VAL});
  const Interval height_m = rig.settings.height_m.value_or(Interval{-HUGE_VAL, HUGE_VAL});
  kernel::Geometry geometry{
      .fisheye = lens->model == DistortionModel::equidistant,
      .fx = single(lens->fx_px),
      .fy = single(lens->fy_px),
      .cx = single(lens->cx_px),
      .cy = single(lens->cy_px),
      .near_m = single(range_m.min),
      // A guard must know of everything within its reach.
      .far_m = single(std::max(range_m.max, rig.settings.guard_m.value_or(0))),
      .height_min_m = single(height_m.min),
      .height_max_m = single(height_m.max)};
  std::ranges::transform(lens->distortion, geometry.distortion, single);
  if (rig.laser_plane) describe_plane(*rig.laser_plane, *lens, geometry);
  if (rig.angular) {
    describe_angular(*rig.angular, geometry);
    describe_sides(rig, frame_size, geometry);
  }
  const Eigen::Isometry3d pose = robot_from_optical(rig.mounting.value_or(Mounting{}));
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(geometry.to_robot[0]) =
      pose.affine().cast<float>();
  geometry.robot_coordinates = rig.settings.coordinates == Coordinates::robot;
  const auto drop_m = rig.settings.guard_m ? dangerous_drop_m(rig) : rig.settings.drop_m;
  geometry.drop_below_m = -single(drop_m.value_or(HUGE_VAL));
  return geometry;
}

kernel::Params kernel_params(const Rig& rig, const FrameLayout& layout) {
  const Settings& settings = rig.settings;
  kernel::Params params{
      .pixels = kernel_pixels(layout),
      .gate = kernel_gate(settings, !settings.laser_hue_deg || is_mono(layout)),
      .geometry = kernel_geometry(rig, layout.size),
      .roi = kernel_roi(settings, layout.size),
      .classic = settings.detector == Detector::classic,
      .dot = settings.shape == Shape::dot,
      .peak = static_cast<int>(settings.peak),
      .smoothing_lines = settings.smoothing_lines,
      .width_min_px = static_cast<float>(settings.width_px.min),
      .width_max_px = static_cast<float>(widest_px(settings)),
      // The sensitivity multiplies a seed's odds twice over.
      .least_probability = static_cast<float>(1 / (1 + std::pow(settings.sensitivity, 2)))};
  weigh_channels(searched_hue_deg(settings.laser_hue_deg.value_or(0), params.gate), params);
  return params;
}

}  // namespace rangeline
