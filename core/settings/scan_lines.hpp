#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/scan.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// The scan lines as segments in a frame of this size. `automatic` counts as columns.
std::vector<Segment> segments_of(const ScanLines& lines, Size size);

/// The fan's middle line.
Segment fan_axis(const ScanLines& lines, Size size);

/// Reads auto, columns[:N], rows[:N], fan:N:DEGREES[:X0,Y0,X1,Y1] or
/// segments:X0,Y0,X1,Y1[:X0,Y0,X1,Y1...]. Throws Error.
ScanLines parse_scan_lines(std::string_view text);

std::string to_text(const ScanLines& lines);

/// Scan lines that cross a stripe, and what they saw.
struct Crossing {
  ScanLines lines;
  Scan scan;
  double strength = 0;  ///< The sum of its points' intensities.
};

struct CrossingSearch {
  std::size_t least_points = 1;
  double least_share = 0;  ///< Of all lines.
  std::vector<ScanLines::Kind> directions{ScanLines::Kind::columns, ScanLines::Kind::rows};
};

/// The direction in which `measure` sees most of a stripe: lines that run along one meet it seldom.
/// Nothing if none sees enough.
std::optional<Crossing> best_crossing(const std::function<Scan(const ScanLines&)>& measure,
                                      const CrossingSearch& search);

}  // namespace rangeline
