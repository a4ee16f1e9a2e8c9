#include "core/sim/sensor_image.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/sim/random.hpp"

namespace rangeline::sim {
namespace {

/// These two figures set the shot and read noise of a sensor whose `noise` is 1.
constexpr float full_well_electrons = 6000;
constexpr float read_noise_electrons = 3;
/// Light is limited to this value, which is so far above white that noise cannot darken the pixel.
constexpr float brightest_light = 1.69F;
/// The number of entries in the response table for each unit of √light.
constexpr float entries_per_root = 4096;
/// The fixed-point scales of the random numbers and of the deviations. Their product is 2¹⁶.
constexpr float gaussian_scale = 4096;
constexpr float deviation_scale = 65536 / gaussian_scale;
/// Drawing a random number for each pixel would be slow. Instead each row of each frame reads a run
/// of precomputed numbers, from one of this many offsets.
constexpr std::size_t noise_offsets = 1 << 17;

std::vector<float> blur_weights(double sigma_px) {
  if (sigma_px <= 0) return {1};
  const int radius = static_cast<int>(std::ceil(3 * sigma_px));
  std::vector<float> weights;
  for (int i = -radius; i <= radius; ++i) {
    weights.push_back(static_cast<float>(std::exp(-i * i / (2 * sigma_px * sigma_px))));
  }
  const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= sum;
  return weights;
}

/// Standard normal numbers by the Box–Muller transform, limited to ±5 and in fixed point.
std::vector<std::int16_t> gaussian_values(std::size_t count, Random rng) {
  std::vector<std::int16_t> values(count);
  for (std::int16_t& value : values) {
    const float radius = std::sqrt(-2 * std::log(1 - unit_float(rng.bits())));
    const float normal = radius * std::cos(2 * std::numbers::pi_v<float> * unit_float(rng.bits()));
    value = static_cast<std::int16_t>(std::clamp(normal, -5.0F, 5.0F) * gaussian_scale);
  }
  return values;
}

void add_scaled(std::span<float> sum, const float* values, float weight) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * values[i];
}

}  // namespace

float gamma_encoded(float light) {
  return light < 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
}

float encoded_noise(const Sensor& sensor, float light) {
  const float electrons =
      std::sqrt(light * full_well_electrons + read_noise_electrons * read_noise_electrons);
  const float sigma = static_cast<float>(sensor.noise) * electrons / full_well_electrons;
  return (gamma_encoded(light + sigma) - gamma_encoded(light - sigma)) / 2;
}

SensorImage::SensorImage(const Scene& scene, bool mono, float scale)
    : size_(*scene.rig.image_size),
      seed_(scene.seed),
      mono_(mono),
      scale_(scale),
      blur_(blur_weights(scene.sensor.blur_px)),
      gaussian_(gaussian_values(noise_offsets + std::size_t{3} * size_.width, Random(scene.seed))),
      means_(std::size_t{3} * size_.width * size_.height),
      deviations_(means_.size()) {
  const int entries = static_cast<int>(std::sqrt(brightest_light) * entries_per_root) + 2;
  for (int entry = 0; entry < entries; ++entry) {
    const float root = static_cast<float>(entry) / entries_per_root;
    const float deviation =
        encoded_noise(scene.sensor, root * root) * white_level * deviation_scale;
    response_table_.push_back(
        {static_cast<Level>(std::lround(gamma_encoded(root * root) * white_level)),
         static_cast<Level>(std::min(deviation, 32767.0F))});
  }
}

void SensorImage::update(const std::vector<float>& light, Region changed) {
  const int radius = static_cast<int>(blur_.size() / 2);
  const int left = std::max(0, changed.x - radius);
  const int right = std::min(size_.width, changed.x + changed.width + radius);
  const int bottom = std::min(size_.height, changed.y + changed.height + radius);
  // The blur reads `count` columns from `first` on. It needs `missing` more beyond the picture's
  // left edge.
  const int first = std::max(0, left - radius);
  const int count = std::min(size_.width, right + radius) - first;
  const int missing = first - (left - radius);
  std::vector<float> column_sums(std::size_t{3} * (right - left + 2 * radius));
  std::vector<float> blurred(std::size_t{3} * (right - left));

  for (int y = std::max(0, changed.y - radius); y < bottom; ++y) {
    // Blur vertically.
    const std::span inside = std::span(column_sums).subspan(3 * missing, 3 * count);
    std::ranges::fill(inside, 0.0F);
    for (int i = -radius; i <= radius; ++i) {
      const std::size_t row = std::clamp(y + i, 0, size_.height - 1);
      add_scaled(inside, &light[3 * (row * size_.width + first)], blur_[i + radius]);
    }
    // Repeat the edge pixels beyond the picture, and then blur horizontally.
    for (int i = 3 * missing - 1; i >= 0; --i) column_sums[i] = column_sums[i + 3];
    for (std::size_t i = 3 * (missing + count); i < column_sums.size(); ++i) {
      column_sums[i] = column_sums[i - 3];
    }
    std::ranges::fill(blurred, 0.0F);
    for (std::size_t i = 0; i < blur_.size(); ++i)
      add_scaled(blurred, &column_sums[3 * i], blur_[i]);

    for (std::size_t i = 0; mono_ && i < blurred.size(); i += 3) {
      std::fill_n(&blurred[i], 3, (blurred[i] + blurred[i + 1] + blurred[i + 2]) / 3);
    }
    // Apply the exposure, and look up each pixel's mean and deviation.
    for (float& value : blurred) value = std::sqrt(std::min(brightest_light, scale_ * value));
    const std::size_t start = 3 * (static_cast<std::size_t>(y) * size_.width + left);
    for (std::size_t i = 0; i < blurred.size(); ++i) {
      const Response response = response_table_[static_cast<int>(blurred[i] * entries_per_root)];
      means_[start + i] = response.mean;
      deviations_[start + i] = response.deviation;
    }
  }
}

void SensorImage::read_row(std::int64_t frame, int y, std::span<Level> row) const {
  const Level* means = &means_[y * row.size()];
  const Level* deviations = &deviations_[y * row.size()];
  const std::int16_t* gaussian = &gaussian_[hash_pair(hash_pair(seed_, frame), y) % noise_offsets];
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto noise = static_cast<Level>(deviations[i] * gaussian[i] >> 16);
    row[i] = std::clamp<Level>(static_cast<Level>(means[i] + noise), 0, white_level);
  }
}

}  // namespace rangeline::sim
