#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/engine/kernel_types.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

/// The reference for the `classic` detector, which walks along single scan lines.
namespace rangeline::reference {

/// Returns the x and y of a segment's pixels, from the closed form of Bresenham's line.
std::vector<std::array<int, 2>> trace(const Segment& segment);

/// Returns the x and y of the point that `classic` finds on a segment, without a calibration: the
/// middle of the run of passing pixels that holds the lightest of them.
std::optional<std::array<double, 2>> classic(const kernel::Params& p, const Frame& frame,
                                             const Segment& segment);

}  // namespace rangeline::reference
