#pragma once

#include "rangeline/scan.hpp"

/// What happens to a scan that lacks its pose in a run that has poses.
namespace rangeline {

/// Turns `clear` into `blind`, since the guard cannot tell where its remembered obstacles are.
inline void withhold_clear(Scan& scan) {
  if (scan.guard == Guard::clear) scan.guard = Guard::blind;
  for (ScanPart& part : scan.parts) {
    if (part.guard == Guard::clear) part.guard = Guard::blind;
  }
}

/// Gives every scan line the status `no_laser`. The verdict stays.
inline void erase_points(Scan& scan) {
  for (Point& point : scan.points) point = {.laser = point.laser};
}

}  // namespace rangeline
