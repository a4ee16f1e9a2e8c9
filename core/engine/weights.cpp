#include "core/engine/weights.hpp"

#include <algorithm>
#include <array>

#include "core/engine/kernel_types.hpp"

namespace rangeline {
namespace {

/// Training writes the weights as integers, multiplied by WEIGHT_SCALE.
constexpr std::int16_t line_fixed_point[] = {
#include "kernels/weights/line.inc"
};
constexpr std::int16_t dot_fixed_point[] = {
#include "kernels/weights/dot.inc"
};
constexpr std::int16_t centre_fixed_point[] = {
#include "kernels/weights/centre.inc"
};
static_assert(std::size(centre_fixed_point) == kernel::MODEL_WEIGHTS - kernel::DETECTOR_WEIGHTS,
              "Retrain after a change to the model's shape.");

/// Returns a detector's weights, followed by the weights of the networks that find centres. The
/// parameter's type makes a weights file of the wrong length a compile error.
constexpr auto dequantised_weights(
    const std::int16_t (&detector_fixed_point)[kernel::DETECTOR_WEIGHTS]) {
  const auto weight = [](float stored) {
    return stored / static_cast<float>(kernel::WEIGHT_SCALE);
  };
  std::array<float, kernel::MODEL_WEIGHTS> weights{};
  const auto rest = std::ranges::transform(detector_fixed_point, weights.begin(), weight).out;
  std::ranges::transform(centre_fixed_point, rest, weight);
  return weights;
}

}  // namespace

std::span<const float> trained_weights(Shape shape) {
  static const std::array weights{dequantised_weights(line_fixed_point),
                                  dequantised_weights(dot_fixed_point)};
  return weights.at(shape == Shape::dot ? 1 : 0);
}

}  // namespace rangeline
