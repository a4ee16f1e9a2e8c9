#pragma once

#include <vector>

#include "rangeline/pipeline.hpp"

namespace rangeline {

/// Returns the rig for a scan from scan_of_one_laser(): Rig::of_laser(), with Coordinates::fixed
/// replaced by the coordinates that move with the rig.
Rig rig_of_one_laser(const Rig& rig, std::size_t index);

/// Returns Scan::of_laser(), with any points in the fixed frame moved back to the rig.
Scan scan_of_one_laser(const Scan& scan, const Rig& rig, std::size_t index);

/// Splits a result into one for each laser. Each is what a rig of that laser alone would have
/// given: its rig has a `laser_plane` and no list of lasers, its shot has the frame in which that
/// laser was on, and its points are never in the fixed frame. Code that works on one stripe, or
/// that needs positions relative to the rig, takes its input from here.
class LaserSplitter {
 public:
  /// The returned set-ups stay the same objects for as long as the result's set-up does.
  std::vector<Result> split(const Result& result);

 private:
  SharedSetup whole_;
  std::vector<SharedSetup> by_laser_;
};

}  // namespace rangeline
