#include "core/engine/weights.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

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

/// A matrix of weights with a row for each input, and then a row of biases if it is `biased`.
struct WeightMatrix {
  int first;  ///< The index of its first weight.
  int inputs;
  int units;
  bool biased = true;
  int max_unit_weight = kernel::MAX_UNIT_WEIGHT;
};

/// Returns every layer and head of kernels/model.h.
std::vector<WeightMatrix> weight_matrices() {
  using namespace kernel;
  std::vector<WeightMatrix> all{{SCREEN_LAYER, SCREEN_INPUTS, SCREEN_UNITS},
                                {SCREEN_HEAD, SCREEN_UNITS, 1},
                                {SEED_LAYER, SEED_INPUTS, HIDDEN_UNITS},
                                {SEED_EMBEDDING_LAYER, HIDDEN_UNITS, EMBEDDING_UNITS},
                                {TRACK_LAYER, TRACK_INPUTS, HIDDEN_UNITS},
                                {TRACK_EMBEDDING_LAYER, HIDDEN_UNITS, EMBEDDING_UNITS},
                                {TRACK_HEAD, EMBEDDING_UNITS, 1},
                                {FRAME_LAYER, FRAME_INPUTS, HIDDEN_UNITS},
                                {FRAME_EMBEDDING_LAYER, HIDDEN_UNITS, BLOCK},
                                {FRAME_HEAD, BLOCK, 1},
                                {SMOOTHING_GATES, SMOOTHING_UNITS, BLOCK},
                                {SMOOTHING_HEAD, SMOOTHING_UNITS, SMOOTHING_OUTPUTS}};
  const auto add_mirrored = [&](int first, int evens, int odds, int even_units, int odd_units) {
    // A unit's even and odd sums are added, so each may fill only half of the range.
    all.push_back({first, evens, even_units, true, MAX_UNIT_WEIGHT / 2});
    all.push_back({first + (evens + 1) * even_units, odds, odd_units, false, MAX_UNIT_WEIGHT / 2});
  };
  add_mirrored(LINE_FIRST_LAYER, LINE_EVEN_INPUTS, LINE_ODD_INPUTS, LINE_FIRST_UNITS,
               LINE_FIRST_UNITS);
  add_mirrored(LINE_SECOND_LAYER, LINE_FIRST_UNITS, LINE_FIRST_UNITS, LINE_SECOND_UNITS,
               LINE_SECOND_UNITS);
  add_mirrored(LINE_HEAD, LINE_SECOND_UNITS, LINE_SECOND_UNITS, LINE_EVEN_OUTPUTS,
               LINE_ODD_OUTPUTS);
  add_mirrored(SMOOTHING_LAYER, SMOOTHING_EVEN_INPUTS, SMOOTHING_ODD_INPUTS, SMOOTHING_UNITS,
               SMOOTHING_UNITS);
  return all;
}

/// Writes the packed form of one matrix to `packed`, which must hold zeros.
void pack_matrix(const WeightMatrix& matrix, std::span<const float> weights,
                 std::span<std::uint32_t> packed) {
  for (int unit = 0; unit < matrix.units; ++unit) {
    long total = 0;
    for (int row = 0; row < matrix.inputs + (matrix.biased ? 1 : 0); ++row) {
      const int index = matrix.first + row * matrix.units + unit;
      const long weight = std::lround(weights[index] * static_cast<float>(kernel::WEIGHT_SCALE));
      total += std::abs(weight);
      if (std::abs(weight) > std::numeric_limits<std::int16_t>::max() ||
          total > matrix.max_unit_weight) {
        throw std::invalid_argument("The weights of the unit that has weight number " +
                                    std::to_string(index) +
                                    " are too large for 16-bit arithmetic. Train again with more "
                                    "weight decay.");
      }
      const auto bits = static_cast<std::uint32_t>(weight);
      packed[matrix.first + row / 2 * matrix.units + unit] |=
          row == matrix.inputs ? bits : (bits & 0xffffU) << (row % 2 * 16);
    }
  }
}

}  // namespace

std::span<const float> trained_weights(Shape shape) {
  static const std::array weights{dequantised_weights(line_fixed_point),
                                  dequantised_weights(dot_fixed_point)};
  return weights.at(shape == Shape::dot ? 1 : 0);
}

std::vector<std::uint32_t> device_weights(std::span<const float> weights) {
  std::vector<std::uint32_t> words(std::size_t{2} * kernel::PACKED_WEIGHTS);
  std::ranges::transform(weights, words.begin(),
                         [](float weight) { return std::bit_cast<std::uint32_t>(weight); });
  for (const WeightMatrix& matrix : weight_matrices())
    pack_matrix(matrix, weights, std::span(words).subspan(kernel::PACKED_WEIGHTS));
  return words;
}

}  // namespace rangeline
