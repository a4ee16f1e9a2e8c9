// Tests the packing of the networks' weights for 16-bit arithmetic.
#include "core/engine/weights.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <stdexcept>

#include "core/engine/kernel_types.hpp"

namespace rangeline::testing {
namespace {

TEST(Weights, ArePackedInPairsAfterTheFloats) {
  using namespace kernel;
  std::vector<float> weights(MODEL_WEIGHTS);
  // These are unit 5's weights for inputs 2 and 3, and its bias.
  weights[TRACK_LAYER + 2 * HIDDEN_UNITS + 5] = -1;
  weights[TRACK_LAYER + 3 * HIDDEN_UNITS + 5] = 0.5F;
  weights[TRACK_LAYER + TRACK_INPUTS * HIDDEN_UNITS + 5] = -2;
  const std::vector<std::uint32_t> words = device_weights(weights);
  EXPECT_EQ(std::bit_cast<float>(words.at(TRACK_LAYER + 3 * HIDDEN_UNITS + 5)), 0.5F);
  EXPECT_EQ(words.at(PACKED_WEIGHTS + TRACK_LAYER + HIDDEN_UNITS + 5), 0x0200'fc00U);
  EXPECT_EQ(words.at(PACKED_WEIGHTS + TRACK_LAYER + TRACK_INPUTS / 2 * HIDDEN_UNITS + 5),
            0xffff'f800U);
}

TEST(Weights, AreRefusedIfASumCouldOverflow) {
  using namespace kernel;
  std::vector<float> weights(MODEL_WEIGHTS);
  weights[SEED_LAYER] = 30;
  weights[SEED_LAYER + int{HIDDEN_UNITS}] = -30;
  EXPECT_NO_THROW(device_weights(weights));
  weights[SEED_LAYER + 2 * HIDDEN_UNITS] = 4;
  EXPECT_THROW(device_weights(weights), std::invalid_argument);
}

}  // namespace
}  // namespace rangeline::testing
