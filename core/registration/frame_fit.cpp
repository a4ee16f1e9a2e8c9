// Fits a dark frame to a lit frame. The motion comes from motion_between(). The gains are median
// ratios at sample positions all over the picture, of which the stripe covers too few to matter.
#include "core/registration/frame_fit.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <span>

#include "core/image/pixel_reader.hpp"
#include "core/registration/quick_median.hpp"

namespace rangeline {
namespace {

/// The number of positions at which the frames are compared. sample_position() needs a power of 2.
constexpr int fit_samples = 512;

/// The red, green and blue at each sample position. Each channel is contiguous, for SIMD.
using SampleColours = Eigen::Array<float, fit_samples, 3>;
using SampleValues = Eigen::Array<float, fit_samples, 1>;

/// Returns the frame's colour at every `stride`th sample position, after `motion` has moved it.
template <int stride = 1>
[[gnu::flatten]] Eigen::Array<float, fit_samples / stride, 3> sample_colours(const Frame& frame,
                                                                             const Motion& motion) {
  constexpr int count = fit_samples / stride;
  const PixelReader pixels(frame);
  const Size size = frame.size();
  const Eigen::Array2i last(size.width - 2, size.height - 2);
  if (last.minCoeff() < 0) return pixels.rgb(0, 0).transpose().replicate<count, 1>();
  // Each sample misses the cache, so it is requested this many samples before it is read.
  constexpr int lead = 16;
  std::array<Eigen::Array2i, count> corners;
  Eigen::Array<float, count, 3> colours;
  for (int i = 0; i < count + lead; ++i) {
    if (i < count) {
      const Eigen::Vector2f position = sample_position(i * stride, fit_samples, size).cast<float>();
      corners[i] = (moved_by(motion, position).array() + 0.5F).cast<int>().max(0).min(last);
      pixels.prefetch_four(corners[i].x(), corners[i].y());
    }
    if (const int read = i - lead; read >= 0)
      colours.row(read) = pixels.rgb_of_four(corners[read].x(), corners[read].y());
  }
  return colours;
}

/// Returns the addresses of the two rows of each sample, when there is no motion.
auto sample_addresses(const Frame& frame) {
  const PixelReader pixels(frame);
  const Size size = frame.size();
  std::array<const std::uint8_t*, std::size_t{2} * fit_samples> addresses;
  for (std::size_t i = 0; i < fit_samples; ++i) {
    const Eigen::Vector2i at = sample_position(static_cast<int>(i), fit_samples, size);
    addresses[2 * i] = pixels.address(at.x(), at.y());
    addresses[2 * i + 1] = pixels.address(at.x(), std::min(at.y() + 1, size.height - 1));
  }
  return addresses;
}

/// Returns each channel's median ratio of lit to dark, or 1 if too few samples are usable.
template <int count>
Eigen::Array3f gain_between(const Eigen::Array<float, count, 3>& lit,
                            const Eigen::Array<float, count, 3>& dark) {
  // A darker sample is mostly noise, and a brighter sample may be clipped.
  constexpr float min_level = 16;
  constexpr float max_level = 245;
  constexpr float max_gain = 32;
  constexpr std::size_t too_few_samples = count / 8;
  Eigen::Array3f gain = Eigen::Array3f::Ones();
  for (int c = 0; c < 3; ++c) {
    Eigen::Array<float, count, 1> ratios = lit.col(c) / dark.col(c).max(min_level);
    std::size_t usable = 0;
    for (int i = 0; i < count; ++i) {
      ratios[usable] = ratios[i];
      usable += static_cast<int>(dark(i, c) > min_level) &
                static_cast<int>(std::max(dark(i, c), lit(i, c)) < max_level);
    }
    if (usable > too_few_samples)
      gain[c] = std::clamp(median_in_place({ratios.data(), usable}), 1 / max_gain, max_gain);
  }
  return gain;
}

/// The effect of a flickering lamp.
struct FlickerBands {
  SampleValues gains;  ///< The additional gain at each sample position.
  double flicker = 0;  ///< As in FrameFit.
};

/// The sample positions are ordered from top to bottom, so a few consecutive samples form a
/// horizontal band. There is flicker if the bands' gains vary much more than the ratios within a
/// band do. Without flicker, every gain is 1. `expected` is the dark frame after its gain.
FlickerBands find_flicker_bands(const SampleColours& lit, const SampleColours& expected) {
  constexpr int band_samples = 8;
  constexpr float min_level = 16;
  constexpr float min_flicker = 0.005F;
  // Take the median of the three channels' ratios, because the laser's glow raises only one.
  const SampleColours channel_ratios = lit / expected.max(1);
  const auto red = channel_ratios.col(0);
  const auto green = channel_ratios.col(1);
  const SampleValues ratios = red.min(green).max(red.max(green).min(channel_ratios.col(2)));
  const SampleValues darkest = expected.col(0).min(expected.col(1)).min(expected.col(2));
  FlickerBands bands;
  std::array<float, fit_samples / band_samples> between_bands;
  std::array<float, fit_samples> within_bands;
  std::size_t usable = 0;
  for (int first = 0; first < fit_samples; first += band_samples) {
    const std::size_t first_usable = usable;
    for (int i = first; i < first + band_samples; ++i) {
      within_bands[usable] = ratios[i];
      usable += darkest[i] > min_level ? 1 : 0;
    }
    const std::span band(within_bands.data() + first_usable, usable - first_usable);
    const float band_gain = 2 * band.size() < band_samples ? 1 : median_in_place(band);
    bands.gains.segment<band_samples>(first) = band_gain;
    between_bands[first / band_samples] = std::abs(band_gain - 1);
    for (float& ratio : band) ratio = std::abs(ratio - band_gain);
  }
  const float flicker = median_in_place(between_bands);
  if (flicker > min_flicker && flicker > 2 * median_in_place({within_bands.data(), usable})) {
    bands.flicker = flicker;
  } else {
    bands.gains.setOnes();
  }
  return bands;
}

/// Fits the gains for a given motion, and measures how much of the picture still differs.
FrameFit fit_with(const Motion& motion, const SampleColours& lit, const Frame& dark) {
  SampleColours expected = sample_colours(dark, motion);
  const Eigen::Array3f gain = gain_between(lit, expected);
  for (int c = 0; c < 3; ++c) expected.col(c) *= gain[c];
  const FlickerBands bands = find_flicker_bands(lit, expected);
  for (int c = 0; c < 3; ++c) expected.col(c) = (expected.col(c) * bands.gains).min(255);
  FrameFit fit{.gain = gain, .motion = motion, .flicker = bands.flicker};

  // A laser only adds light, and its glow may be everywhere. So a sample counts as changed only if
  // it is darker in the lit frame than an error in the gain and the noise can explain.
  constexpr float min_share_of_expected = 0.94F;
  const SampleValues expected_level = (expected.col(0) + expected.col(1) + expected.col(2)) / 3;
  const SampleValues lit_level = (lit.col(0) + lit.col(1) + lit.col(2)) / 3;
  const SampleValues deficits = min_share_of_expected * expected_level - lit_level;
  SampleValues changes = (expected_level - lit_level).abs();
  constexpr float max_noise_levels = 3;
  constexpr float base_tolerance_levels = 4;
  constexpr float tolerance_per_noise_level = 4;
  const float allowed_deficit =
      base_tolerance_levels +
      tolerance_per_noise_level *
          std::min(median_in_place({changes.data(), fit_samples}), max_noise_levels);
  fit.share_changed = static_cast<double>((deficits > allowed_deficit).count()) / fit_samples;
  return fit;
}

}  // namespace

FrameFit fit_frames(const Frame& lit, const Frame& dark) {
  // Matching patches needs a rough gain first. A few samples of green are enough for that.
  constexpr int rough_stride = 7;
  const float gain = gain_between(sample_colours<rough_stride>(lit, Motion::Zero()),
                                  sample_colours<rough_stride>(dark, Motion::Zero()))[1];
  const Motion motion = motion_between<8>(lit, dark, gain, sample_addresses(lit));
  const SampleColours lit_colours = sample_colours(lit, Motion::Zero());
  FrameFit normal_fit = fit_with(motion, lit_colours, dark);
  constexpr double acceptable_share_changed = 0.03;
  constexpr float suspicious_shift_px = 2;
  // Flicker bands that drift across a plain wall can be mistaken for vertical motion. So after a
  // vertical shift or a poor fit, test whether a still camera and flicker explain the frames.
  const Eigen::Vector2f middle =
      Eigen::Vector2i(lit.size().width, lit.size().height).cast<float>() / 2;
  if (std::abs((moved_by(normal_fit.motion, middle) - middle).y()) > suspicious_shift_px ||
      normal_fit.share_changed > acceptable_share_changed) {
    FrameFit still_fit = fit_with(Motion::Zero(), lit_colours, dark);
    if (still_fit.flicker > 0 &&
        still_fit.share_changed <= std::max(normal_fit.share_changed, acceptable_share_changed))
      return still_fit;
  }
  if (normal_fit.share_changed <= acceptable_share_changed) return normal_fit;
  // If a frame was dropped between the two, the camera has moved twice as far. The wider search is
  // used only if it leaves clearly less of the picture changed.
  FrameFit far_fit = fit_with(motion_between<16>(lit, dark, gain), lit_colours, dark);
  constexpr double max_change_ratio = 0.7;
  return far_fit.share_changed < max_change_ratio * normal_fit.share_changed ? far_fit : normal_fit;
}

}  // namespace rangeline
