#include <algorithm>

#include "core/engine/kernel_types.hpp"

namespace rangeline {
namespace {

constexpr std::int16_t line_steps[] = {
#include "kernels/weights/line.inc"
};
constexpr std::int16_t dot_steps[] = {
#include "kernels/weights/dot.inc"
};
constexpr std::int16_t centre_steps[] = {
#include "kernels/weights/centre.inc"
};
static_assert(std::size(centre_steps) == kernel::MODEL_WEIGHTS - kernel::DETECTOR_WEIGHTS,
              "Retrain after a change to the model's shape.");

/// A detector's weights, followed by those for centres. A file of another length does not compile.
constexpr auto weights_of(const std::int16_t (&detector_steps)[kernel::DETECTOR_WEIGHTS]) {
  const auto weight = [](float steps) { return steps / static_cast<float>(kernel::WEIGHT_STEPS); };
  std::array<float, kernel::MODEL_WEIGHTS> weights{};
  const auto rest = std::ranges::transform(detector_steps, weights.begin(), weight).out;
  std::ranges::transform(centre_steps, rest, weight);
  return weights;
}

}  // namespace

std::span<const float> trained_weights(Shape shape) {
  static const std::array weights{weights_of(line_steps), weights_of(dot_steps)};
  return weights.at(shape == Shape::dot ? 1 : 0);
}

}  // namespace rangeline
