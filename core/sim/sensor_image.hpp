#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/sim/scene.hpp"

namespace rangeline::sim {

/// A pixel's value after gamma, in fixed point: one 8-bit grey value is `levels_per_grey_value`.
using Level = std::int16_t;
inline constexpr int level_fraction_bits = 6;
inline constexpr int levels_per_grey_value = 1 << level_fraction_bits;
inline constexpr Level white_level = 255 * levels_per_grey_value;

/// The sRGB transfer curve. It is extended linearly below 0, and by its power law above 1.
float gamma_encoded(float light);
/// The standard deviation of the shot and read noise of a pixel that gets this much linear light.
/// It is measured after gamma, where 1 is white.
float encoded_noise(const Sensor& sensor, float light);

/// The camera model, which turns linear light into pixel values: lens blur, gamma, noise and
/// clipping. It stores each pixel's mean and standard deviation and updates them only where the
/// light has changed, so a frame in which little has moved costs little more than adding its noise.
class SensorImage {
 public:
  /// `scale` multiplies the light, as a longer exposure does.
  SensorImage(const Scene& scene, bool mono, float scale);

  /// Recomputes the pixels that depend on the region `changed`. `light` is the whole picture, as
  /// linear red, green and blue for each pixel.
  void update(const std::vector<float>& light, Region changed);
  /// Fills `row` with red, green and blue of row `y`, with noise. The noise depends only on the
  /// scene's seed, `frame` and `y`.
  void read_row(std::int64_t frame, int y, std::span<Level> row) const;

  [[nodiscard]] bool mono() const { return mono_; }
  [[nodiscard]] float scale() const { return scale_; }

 private:
  /// What the sensor gives for one amount of light.
  struct Response {
    Level mean;
    /// The standard deviation, scaled so that its product with a value of `gaussian_`, shifted
    /// right by 16 bits, is the noise as a Level.
    Level deviation;
  };

  Size size_;
  std::uint64_t seed_;
  bool mono_;
  float scale_;
  std::vector<float> blur_;  ///< The weights of the separable Gaussian blur.
  /// A look-up table, indexed by the square root of the light so that it is finest in the shadows,
  /// where the gamma curve is steepest.
  std::vector<Response> response_table_;
  std::vector<std::int16_t> gaussian_;  ///< Standard normal random numbers, in fixed point.
  std::vector<Level> means_;
  std::vector<Level> deviations_;
};

/// Fills `bytes` with one noisy frame in the given layout, for which it must be large enough.
/// `image_of_row` chooses the image that each row is read from, which models a rolling shutter.
/// Padding is left as it is.
void read_out(const std::function<const SensorImage&(int row)>& image_of_row, std::int64_t frame,
              const FrameLayout& layout, std::span<std::uint8_t> bytes);

}  // namespace rangeline::sim
