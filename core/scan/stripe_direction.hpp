#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "rangeline/scan.hpp"
#include "rangeline/settings.hpp"

/// Decides whether columns or rows cross the stripe, by scanning a frame in both directions.
namespace rangeline {

/// The outcome of scanning in one direction.
struct DirectionTrial {
  ScanLines lines;
  Scan scan;
  double strength = 0;  ///< The sum of the intensities of the scan's `ok` points.
};

/// The directions to try, and how many `ok` points a direction must give to count.
struct DirectionSearch {
  std::size_t min_points = 1;
  double min_share = 0;  ///< The minimum as a share of the scan lines. Both minima apply.
  std::vector<ScanLines::Kind> directions{ScanLines::Kind::columns, ScanLines::Kind::rows};
};

/// Calls `measure` for each direction, and returns the direction with the greatest strength. Lines
/// that run along a stripe seldom find it. Returns nothing if no direction gives enough points.
std::optional<DirectionTrial> best_scan_direction(
    const std::function<Scan(const ScanLines&)>& measure, const DirectionSearch& search);

}  // namespace rangeline
