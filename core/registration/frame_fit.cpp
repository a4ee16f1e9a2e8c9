// Fits a dark frame to a lit frame. The motion comes from motion_between(). The gains are median
// ratios at sample positions all over the picture, of which the stripe covers too few to matter.
#include "core/registration/frame_fit.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

/// The number of positions at which the frames are compared. sample_position() needs a power of 2.
constexpr int fit_samples = 512;

/// Returns the frame's colour at every `stride`th sample position, after `motion` has moved it.
std::vector<Eigen::Array3f> sample_colours(const Frame& frame, const Motion& motion,
                                           int stride = 1) {
  const PixelReader pixels(frame);
  const Eigen::Array2i last(frame.size().width - 2, frame.size().height - 2);
  if (last.minCoeff() < 0)
    return {static_cast<std::size_t>(fit_samples / stride), pixels.rgb(0, 0)};
  std::vector<Eigen::Array2i> corners(fit_samples / stride);
  for (int i = 0; Eigen::Array2i & corner : corners) {
    const Eigen::Vector2f position =
        sample_position(i++ * stride, fit_samples, frame.size()).cast<float>();
    corner = (moved_by(motion, position).array() + 0.5F).cast<int>().max(0).min(last);
    for (const int row : {0, 1}) pixels.prefetch(corner.x(), corner.y() + row);
  }
  std::vector<Eigen::Array3f> colours(corners.size());
  std::ranges::transform(corners, colours.begin(), [&](const Eigen::Array2i& corner) {
    return pixels.rgb_of_four(corner.x(), corner.y());
  });
  return colours;
}

float median_of(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Returns each channel's median ratio of lit to dark, or 1 if too few samples are usable.
Eigen::Array3f gain_between(const std::vector<Eigen::Array3f>& lit_colours,
                            const std::vector<Eigen::Array3f>& dark_colours) {
  // A darker sample is mostly noise, and a brighter sample may be clipped.
  constexpr float min_level = 16;
  constexpr float max_level = 245;
  constexpr float max_gain = 32;
  const std::size_t too_few_samples = lit_colours.size() / 8;
  Eigen::Array3f gain = Eigen::Array3f::Ones();
  for (int c = 0; c < 3; ++c) {
    std::vector<float> ratios;
    ratios.reserve(lit_colours.size());
    for (std::size_t i = 0; i < lit_colours.size(); ++i) {
      if (dark_colours[i][c] > min_level &&
          std::max(dark_colours[i][c], lit_colours[i][c]) < max_level)
        ratios.push_back(lit_colours[i][c] / dark_colours[i][c]);
    }
    if (ratios.size() > too_few_samples)
      gain[c] = std::clamp(median_of(ratios), 1 / max_gain, max_gain);
  }
  return gain;
}

/// The effect of a flickering lamp.
struct FlickerBands {
  std::vector<float> gains;  ///< The additional gain at each sample position.
  double flicker = 0;        ///< As in FrameFit.
};

/// The sample positions are ordered from top to bottom, so a few consecutive samples form a
/// horizontal band. There is flicker if the bands' gains vary much more than the ratios within a
/// band do. Without flicker, every gain is 1.
FlickerBands find_flicker_bands(const std::vector<Eigen::Array3f>& lit_colours,
                                const std::vector<Eigen::Array3f>& dark_colours,
                                const Eigen::Array3f& gain) {
  constexpr int band_samples = 8;
  constexpr float min_level = 16;
  constexpr float min_flicker = 0.005F;
  FlickerBands bands;
  std::vector<float> between_bands;
  std::vector<float> within_bands;
  for (int first = 0; first < fit_samples; first += band_samples) {
    std::vector<float> ratios;
    for (int i = first; i < first + band_samples; ++i) {
      const Eigen::Array3f expected = dark_colours[i] * gain;
      // Take the median of the three channels' ratios, because the laser's glow raises only one.
      const Eigen::Array3f channel_ratios = lit_colours[i] / expected.max(1);
      if (expected.minCoeff() > min_level)
        ratios.push_back(channel_ratios.sum() - channel_ratios.minCoeff() -
                         channel_ratios.maxCoeff());
    }
    const float band_gain = 2 * ratios.size() < band_samples ? 1 : median_of(ratios);
    bands.gains.insert(bands.gains.end(), band_samples, band_gain);
    between_bands.push_back(std::abs(band_gain - 1));
    for (const float ratio : ratios) within_bands.push_back(std::abs(ratio - band_gain));
  }
  const float flicker = median_of(between_bands);
  if (flicker > min_flicker && flicker > 2 * median_of(within_bands)) {
    bands.flicker = flicker;
  } else {
    std::ranges::fill(bands.gains, 1.0F);
  }
  return bands;
}

/// Fits the gains for a given motion, and measures how much of the picture still differs.
FrameFit fit_with(const Motion& motion, const Frame& lit, const Frame& dark) {
  const std::vector<Eigen::Array3f> lit_colours = sample_colours(lit, Motion::Zero());
  const std::vector<Eigen::Array3f> dark_colours = sample_colours(dark, motion);
  const Eigen::Array3f gain = gain_between(lit_colours, dark_colours);
  const FlickerBands bands = find_flicker_bands(lit_colours, dark_colours, gain);
  FrameFit fit{.gain = gain, .motion = motion, .flicker = bands.flicker};

  // A laser only adds light, and its glow may be everywhere. So a sample counts as changed only if
  // it is darker in the lit frame than an error in the gain and the noise can explain.
  constexpr float min_share_of_expected = 0.94F;
  std::vector<float> deficits;
  std::vector<float> changes;
  for (int i = 0; i < fit_samples; ++i) {
    const Eigen::Array3f expected = (dark_colours[i] * gain * bands.gains[i]).min(255);
    deficits.push_back((min_share_of_expected * expected - lit_colours[i]).mean());
    changes.push_back(std::abs((expected - lit_colours[i]).mean()));
  }
  constexpr float max_noise_levels = 3;
  constexpr float base_tolerance_levels = 4;
  constexpr float tolerance_per_noise_level = 4;
  const float allowed_deficit =
      base_tolerance_levels +
      tolerance_per_noise_level * std::min(median_of(changes), max_noise_levels);
  fit.share_changed = static_cast<double>(std::ranges::count_if(
                          deficits, [&](float deficit) { return deficit > allowed_deficit; })) /
                      fit_samples;
  return fit;
}

}  // namespace

FrameFit fit_frames(const Frame& lit, const Frame& dark) {
  // Matching patches needs a rough gain first. A few samples of green are enough for that.
  constexpr int rough_stride = 7;
  const float gain = gain_between(sample_colours(lit, Motion::Zero(), rough_stride),
                                  sample_colours(dark, Motion::Zero(), rough_stride))[1];
  FrameFit normal_fit = fit_with(motion_between<8>(lit, dark, gain), lit, dark);
  constexpr double acceptable_share_changed = 0.03;
  constexpr float suspicious_shift_px = 2;
  // Flicker bands that drift across a plain wall can be mistaken for vertical motion. So after a
  // vertical shift or a poor fit, test whether a still camera and flicker explain the frames.
  const Eigen::Vector2f middle =
      Eigen::Vector2i(lit.size().width, lit.size().height).cast<float>() / 2;
  if (std::abs((moved_by(normal_fit.motion, middle) - middle).y()) > suspicious_shift_px ||
      normal_fit.share_changed > acceptable_share_changed) {
    FrameFit still_fit = fit_with(Motion::Zero(), lit, dark);
    if (still_fit.flicker > 0 &&
        still_fit.share_changed <= std::max(normal_fit.share_changed, acceptable_share_changed))
      return still_fit;
  }
  if (normal_fit.share_changed <= acceptable_share_changed) return normal_fit;
  // If a frame was dropped between the two, the camera has moved twice as far. The wider search is
  // used only if it leaves clearly less of the picture changed.
  FrameFit far_fit = fit_with(motion_between<16>(lit, dark, gain), lit, dark);
  constexpr double max_change_ratio = 0.7;
  return far_fit.share_changed < max_change_ratio * normal_fit.share_changed ? far_fit : normal_fit;
}

}  // namespace rangeline
