#include "core/engine/kernel_params.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/image/pixel_format.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline {
namespace {

using ChannelWeights = std::array<double, 3>;
/// The weights of red, green and blue in BT.601 luma.
constexpr ChannelWeights luma_weights{0.299, 0.587, 0.114};

/// Returns the angle from one hue up to another, from 0 to 360, passing through 0 if necessary.
double degrees_upwards(double from_deg, double to_deg) {
  return std::fmod(to_deg - from_deg + 360, 360);
}

kernel::Gate kernel_gate(const Settings& settings, bool mono) {
  const Interval hue = hue_window_deg(settings);
  const ColourGate& gate = settings.gate();
  // A colour cast can give a pale stripe any hue. So the gate leaves the hue of pale stripes to the
  // model, unless the user has narrowed the hue window or moved it off the laser's colour.
  constexpr double min_wide_window_deg = 110;
  constexpr float pale_saturation = 0.4F;
  const double span_deg = hue.max - hue.min == 360 ? 360 : degrees_upwards(hue.min, hue.max);
  const bool skips_hue_if_pale =
      settings.detector == Detector::stripe && settings.shape == Shape::line &&
      span_deg >= min_wide_window_deg &&
      degrees_upwards(hue.min, settings.laser_hue_deg.value_or(0)) <= span_deg;
  return {.mono = mono,
          .hue_start_deg = static_cast<float>(std::fmod(hue.min, 360)),
          .hue_span_deg = static_cast<float>(span_deg),
          .hue_test_min_saturation = skips_hue_if_pale ? pale_saturation : 0,
          .saturation_min = static_cast<float>(gate.saturation.min),
          .saturation_max = static_cast<float>(gate.saturation.max),
          .lightness_min = static_cast<float>(gate.lightness.min),
          .lightness_max = static_cast<float>(gate.lightness.max)};
}

/// Returns the hue to search for. That is the laser's hue, unless the user has moved the hue window
/// well away from it, and then it is the middle of the window.
double searched_hue_deg(double laser_deg, const kernel::Gate& gate) {
  constexpr double max_outside_window_deg = 30;
  const double middle_deg = gate.hue_start_deg + gate.hue_span_deg / 2;
  const bool is_near_window = std::abs(std::remainder(laser_deg - middle_deg, 360)) <=
                              gate.hue_span_deg / 2 + max_outside_window_deg;
  return is_near_window ? laser_deg : middle_deg;
}

/// Rounds `weights` to integers in the same proportions whose sum is exactly 16.
void to_sixteenths(const ChannelWeights& weights, std::span<int, 3> sixteenths) {
  const double scale = 16 / (weights[0] + weights[1] + weights[2]);
  sixteenths[0] = static_cast<int>(std::lround(scale * weights[0]));
  sixteenths[2] = 16 - static_cast<int>(std::lround(scale * (weights[0] + weights[1])));
  sixteenths[1] = 16 - sixteenths[0] - sixteenths[2];
}

/// Sets the three mixes of red, green and blue in which the detector works.
///
/// `laser_weight` is the laser's colour. `other_weight` mixes the channels that the laser leaves
/// dark, with the weights of luma, because green is the least noisy and red lasers leak into blue.
/// In mono, both are luma.
///
/// `side_weight` measures on which side of the laser's hue a colour lies. It gives 0 for the
/// laser's hue and for grey, and its sign is chosen so that it is never positive for yellow.
void set_channel_weights(double hue_deg, kernel::Params& params) {
  ChannelWeights laser{};
  ChannelWeights other{};
  const auto sine = [](double degrees) { return std::sin(degrees * std::numbers::pi / 180); };
  const double side_sign = params.gate.mono != 0 ? 0 : hue_deg > 60 && hue_deg <= 240 ? 1 : -1;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    params.side_weight[channel] =
        static_cast<float>(side_sign * sine(120.0 * static_cast<double>(channel) - hue_deg));
    const double apart_deg =
        std::abs(std::remainder(hue_deg - 120.0 * static_cast<double>(channel), 360));
    laser.at(channel) = std::clamp(2 - apart_deg / 60, 0.0, 1.0);
    other.at(channel) = (1 - laser.at(channel)) * luma_weights.at(channel);
  }
  to_sixteenths(params.gate.mono != 0 ? luma_weights : laser, params.laser_weight);
  to_sixteenths(params.gate.mono != 0 ? luma_weights : other, params.other_weight);
}

/// `classic` takes any surface of the laser's colour for a stripe, so its width is limited further.
double max_width_px(const Settings& settings) {
  constexpr double max_classic_width_px = 64;
  const double asked_px = settings.width_px.max;
  return settings.detector == Detector::classic ? std::min(asked_px, max_classic_width_px)
                                                : asked_px;
}

/// Returns the region's first and last pixel, clipped to the frame. Outside the frame it is empty.
kernel::Box kernel_roi(const Settings& settings, Size size) {
  const Region roi = settings.roi.value_or(Region{0, 0, size.width, size.height});
  return {roi.x, roi.y, std::min(roi.x + roi.width, size.width) - 1,
          std::min(roi.y + roi.height, size.height) - 1};
}

}  // namespace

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
      .width_max_px = static_cast<float>(max_width_px(settings)),
      // This is the same as multiplying each seed's odds by sensitivity² and requiring even odds.
      .min_probability = static_cast<float>(1 / (1 + std::pow(settings.sensitivity, 2)))};
  set_channel_weights(searched_hue_deg(settings.laser_hue_deg.value_or(0), params.gate), params);
  return params;
}

}  // namespace rangeline
