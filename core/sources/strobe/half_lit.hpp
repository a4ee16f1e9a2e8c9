#pragma once

#include <optional>
#include <span>

#include "core/sources/strobe/turn_shots.hpp"

namespace rangeline {

/// Looks for a frame that shows another step's stripe in some of its rows. A rolling shutter gives
/// such a frame if a command comes earlier or later than usual. Returns that frame's number.
///
/// `frames` has a frame for each step. `earlier` has those of the last good cycle, or is empty.
std::optional<std::int64_t> find_half_lit_frame(const Cycle& cycle,
                                                std::span<const ExaminedFrame> frames,
                                                std::span<const ExaminedFrame> earlier);

}  // namespace rangeline
