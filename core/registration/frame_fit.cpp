#include "core/registration/frame_fit.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

constexpr int places = 512;

/// At every `stride`th place.
std::vector<Eigen::Array3f> colours_of(const Frame& frame, const Motion& motion, int stride = 1) {
  const PixelReader pixels(frame);
  const Eigen::Array2i last(frame.size().width - 2, frame.size().height - 2);
  if (last.minCoeff() < 0) return {static_cast<std::size_t>(places / stride), pixels.rgb(0, 0)};
  std::vector<Eigen::Array2i> corners(places / stride);
  for (int i = 0; Eigen::Array2i & corner : corners) {
    const Eigen::Vector2f place = spread_place(i++ * stride, places, frame.size()).cast<float>();
    corner = (moved_by(motion, place).array() + 0.5F).cast<int>().max(0).min(last);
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

Eigen::Array3f gain_between(const std::vector<Eigen::Array3f>& now,
                            const std::vector<Eigen::Array3f>& before) {
  Eigen::Array3f gain = Eigen::Array3f::Ones();
  for (int c = 0; c < 3; ++c) {
    std::vector<float> ratios;
    ratios.reserve(now.size());
    for (std::size_t i = 0; i < now.size(); ++i) {
      if (before[i][c] > 16 && std::max(before[i][c], now[i][c]) < 245)
        ratios.push_back(now[i][c] / before[i][c]);
    }
    if (ratios.size() > now.size() / 8) gain[c] = std::clamp(median_of(ratios), 1.0F / 32, 32.0F);
  }
  return gain;
}

/// The gain that a flickering lamp adds at each place.
struct Bands {
  std::vector<float> gains;
  double flicker = 0;  ///< As in FrameFit.
};

/// The places come in the order of their rows, so each few in a row make up a band. There is
/// flicker if the bands differ from each other by much more than the places within one do.
Bands bands_between(const std::vector<Eigen::Array3f>& now,
                    const std::vector<Eigen::Array3f>& before, const Eigen::Array3f& gain) {
  constexpr int band_places = 8;
  constexpr float darkest_level = 16;
  constexpr float least_flicker = 0.005F;
  Bands bands;
  std::vector<float> between_bands;
  std::vector<float> within_bands;
  for (int first = 0; first < places; first += band_places) {
    std::vector<float> ratios;
    for (int i = first; i < first + band_places; ++i) {
      const Eigen::Array3f expected = before[i] * gain;
      // The laser's glow adds to one channel only, and so does not move the middle ratio.
      const Eigen::Array3f each = now[i] / expected.max(1);
      if (expected.minCoeff() > darkest_level)
        ratios.push_back(each.sum() - each.minCoeff() - each.maxCoeff());
    }
    const float own = 2 * ratios.size() < band_places ? 1 : median_of(ratios);
    bands.gains.insert(bands.gains.end(), band_places, own);
    between_bands.push_back(std::abs(own - 1));
    for (const float ratio : ratios) within_bands.push_back(std::abs(ratio - own));
  }
  const float flicker = median_of(between_bands);
  if (flicker > least_flicker && flicker > 2 * median_of(within_bands)) {
    bands.flicker = flicker;
  } else {
    std::ranges::fill(bands.gains, 1.0F);
  }
  return bands;
}

FrameFit fit_with(const Motion& motion, const Frame& lit, const Frame& dark) {
  const std::vector<Eigen::Array3f> now = colours_of(lit, Motion::Zero());
  const std::vector<Eigen::Array3f> before = colours_of(dark, motion);
  const Eigen::Array3f gain = gain_between(now, before);
  const Bands bands = bands_between(now, before, gain);
  FrameFit fit{.gain = gain, .motion = motion, .flicker = bands.flicker};

  // A laser only adds light, and its glow may be everywhere. So only what has become darker counts.
  std::vector<float> lacks;
  std::vector<float> changes;
  for (int i = 0; i < places; ++i) {
    const Eigen::Array3f expected = (before[i] * gain * bands.gains[i]).min(255);
    lacks.push_back((0.94F * expected - now[i]).mean());
    changes.push_back(std::abs((expected - now[i]).mean()));
  }
  constexpr float most_noise = 3;
  const float allowed = 4 + 4 * std::min(median_of(changes), most_noise);
  fit.share_changed = static_cast<double>(std::ranges::count_if(
                          lacks, [&](float lack) { return lack > allowed; })) /
                      places;
  return fit;
}

}  // namespace

FrameFit fit_frames(const Frame& lit, const Frame& dark) {
  constexpr int rough = 7;
  const float gain = gain_between(colours_of(lit, Motion::Zero(), rough),
                                  colours_of(dark, Motion::Zero(), rough))[1];
  FrameFit usual = fit_with(motion_between<8>(lit, dark, gain), lit, dark);
  constexpr double small_share = 0.03;
  // Bands that drift across a plain wall can pass for the camera moving up or down.
  const Eigen::Vector2f middle =
      Eigen::Vector2i(lit.size().width, lit.size().height).cast<float>() / 2;
  if (std::abs((moved_by(usual.motion, middle) - middle).y()) > 2 ||
      usual.share_changed > small_share) {
    FrameFit still = fit_with(Motion::Zero(), lit, dark);
    if (still.flicker > 0 && still.share_changed <= std::max(usual.share_changed, small_share))
      return still;
  }
  if (usual.share_changed <= small_share) return usual;
  // Across a dropped frame the camera has moved twice as far.
  FrameFit far = fit_with(motion_between<16>(lit, dark, gain), lit, dark);
  return far.share_changed < 0.7 * usual.share_changed ? far : usual;
}

}  // namespace rangeline
