#pragma once

#include <cstdint>

/// Chance that is the same with every compiler and in any order of drawing.
namespace rangeline::sim {

/// Scrambles two numbers into one in which every bit depends on all of theirs.
inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t bits = (a + 1) * 0x9E3779B97F4A7C15U ^ (b + 1) * 0xC2B2AE3D27D4EB4FU;
  bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
  return bits ^ (bits >> 29U);
}

/// From 0 up to 1.
inline float share_of(std::uint64_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40U)) / (1U << 24U);
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() { return state_ = mix(state_, ++throws_); }
  double between(double low, double high) { return low + (high - low) * share_of(bits()); }
  double within(double reach) { return between(-reach, reach); }

 private:
  std::uint64_t state_;
  std::uint64_t throws_ = 0;
};

}  // namespace rangeline::sim
