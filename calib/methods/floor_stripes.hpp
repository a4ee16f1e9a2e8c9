#pragma once

#include <vector>

#include "core/gauge/floor.hpp"

namespace rangeline::calib {

/// The floor that results from assuming that one laser's stripe lies on it.
struct LaserFloor {
  std::size_t laser = 0;
  FloorObservation floor;
};

/// Returns the lasers that meet the floor by the rig's earlier mounting. If the rig has no
/// mounting, or if no laser meets that floor, it returns all the line lasers.
std::vector<std::size_t> lasers_for_the_floor(const Rig& rig);

/// Calls find_floor() for each laser that may meet the floor, and returns the likeliest floor
/// first. A laser that points ahead lights a wall, and a floor through that stripe would have the
/// true floor's stripe beneath it. So the likeliest is that with the fewest points of other lasers
/// beneath it.
std::vector<LaserFloor> floors_of_lasers(const Scan& scan, const Rig& rig, Size frame_size,
                                         const Mounting& guess);

}  // namespace rangeline::calib
