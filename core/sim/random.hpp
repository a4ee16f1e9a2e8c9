#pragma once

#include <cstdint>

/// Random numbers that are the same with every compiler and standard library, which those of the
/// distributions in <random> are not.
namespace rangeline::sim {

/// Hashes two numbers, so that every bit of the result depends on all their bits. Unlike a
/// generator, it gives values that do not depend on the order in which they are asked for.
inline std::uint64_t hash_pair(std::uint64_t a, std::uint64_t b) {
  std::uint64_t bits = (a + 1) * 0x9E3779B97F4A7C15U ^ (b + 1) * 0xC2B2AE3D27D4EB4FU;
  bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
  return bits ^ (bits >> 29U);
}

/// Maps the top 24 bits to a number from 0 up to, but not including, 1.
inline float unit_float(std::uint64_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40U)) / (1U << 24U);
}

/// A small, seeded generator of pseudo-random numbers.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() { return state_ = hash_pair(state_, ++draws_); }
  double uniform(double low, double high) { return low + (high - low) * unit_float(bits()); }
  /// A uniform number between −`limit` and `limit`.
  double plus_minus(double limit) { return uniform(-limit, limit); }

 private:
  std::uint64_t state_;
  std::uint64_t draws_ = 0;
};

}  // namespace rangeline::sim
