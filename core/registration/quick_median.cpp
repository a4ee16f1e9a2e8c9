#include "core/registration/quick_median.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace rangeline {
namespace {

constexpr std::size_t few_values = 8;

/// Returns the greatest value that has no more than `rank` values below it. The comparisons of all
/// with all are a few SIMD instructions.
float select_among_few(std::span<const float> values, std::size_t rank) {
  std::array<float, few_values> padded;
  for (std::size_t i = 0; i < few_values; ++i)
    padded[i] = i < values.size() ? values[i] : std::numeric_limits<float>::infinity();
  std::array<int, few_values> below{};
  for (const float other : values) {
    for (std::size_t i = 0; i < few_values; ++i) below[i] += other < padded[i] ? 1 : 0;
  }
  constexpr float none = -std::numeric_limits<float>::infinity();
  for (std::size_t i = 0; i < few_values; ++i) {
    const float value = padded[i];
    padded[i] = std::cmp_less_equal(below[i], rank) ? value : none;
  }
  float selected = none;
  for (const float value : padded) selected = std::max(selected, value);
  return selected;
}

/// Moves the values that pass a test to the front without branching, and returns their number.
std::size_t move_to_front(std::span<float> values, auto passes) {
  std::size_t count = 0;
  for (float& place : values) {
    const float value = place;
    place = values[count];
    values[count] = value;
    count += passes(value) ? 1 : 0;
  }
  return count;
}

}  // namespace

float median_in_place(std::span<float> values) {
  std::size_t rank = values.size() / 2;
  while (values.size() > few_values) {
    const float a = values[values.size() / 4];
    const float b = values[values.size() / 2];
    const float c = values[3 * values.size() / 4];
    const float pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    std::size_t split = move_to_front(values, [&](float value) { return value < pivot; });
    if (split == 0) {
      // The pivot is the least value, and there may be many like it.
      split = move_to_front(values, [&](float value) { return !(pivot < value); });
      if (rank < split) return pivot;
    }
    if (rank < split) {
      values = values.first(split);
    } else {
      values = values.subspan(split);
      rank -= split;
    }
  }
  return select_among_few(values, rank);
}

}  // namespace rangeline
