#pragma once

#include <algorithm>
#include <cstddef>

#include "rangeline/frame.hpp"

namespace rangeline {

/// With this many shots in a queue, work on one overlaps with work on the next.
inline constexpr std::size_t fewest_shots_ahead = 2;

/// Returns how many shots like this one a queue may hold. Small frames are ranged many at a time,
/// so many must be waiting. Large ones gain nothing from that, and would only take memory.
inline std::size_t most_shots_ahead(const Frame& lit, bool has_dark, std::size_t turns) {
  constexpr std::size_t largest_small_frame_bytes = 1 << 20;
  constexpr std::size_t budget_bytes = 16 << 20;
  constexpr std::size_t most_shots = 256;
  const std::size_t frame_bytes = lit.layout().size_bytes();
  if (frame_bytes > largest_small_frame_bytes) return fewest_shots_ahead;
  const std::size_t frames = std::max<std::size_t>(turns, 1) + (has_dark ? 1 : 0);
  return std::clamp(budget_bytes / (frames * frame_bytes), fewest_shots_ahead, most_shots);
}

}  // namespace rangeline
