#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// Returns each scan line's end points in a frame of this size. `automatic` counts as columns.
std::vector<Segment> segments_of(const ScanLines& lines, Size size);

/// Returns the fan's middle line: the one that `lines` gives, or the default for this frame size.
Segment fan_axis(const ScanLines& lines, Size size);

/// Parses auto, columns[:N], rows[:N], fan:N:DEGREES[:X0,Y0,X1,Y1] or
/// segments:X0,Y0,X1,Y1[:X0,Y0,X1,Y1...]. Throws Error.
ScanLines parse_scan_lines(std::string_view text);

/// Returns the text that parse_scan_lines() reads back.
std::string to_text(const ScanLines& lines);

}  // namespace rangeline
