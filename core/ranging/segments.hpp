#pragma once

#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// The scan lines as segments in a frame of this size. `automatic` counts as columns.
std::vector<Segment> segments_of(const ScanLines& lines, Size size);

/// The fan's middle line.
Segment fan_axis(const ScanLines& lines, Size size);

}  // namespace rangeline
