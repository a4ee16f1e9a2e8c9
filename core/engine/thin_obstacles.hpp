#pragma once

#include <vector>

#include "core/engine/searched_frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Finds the laser on poles and wires that are no wider than the stripe.
///
/// On such an obstacle the stripe is a round spot, which the detector rejects as a light-emitting
/// diode. Unlike a diode, however, the obstacle casts a narrow shadow in the stripe behind it. So
/// for each narrow gap in the scan, this follows the missing ray back towards the laser and looks
/// for a spot along it. A spot that also shows in the `dark` frame does not count.
///
/// The scan must have a point for every column or row. The returned points have only pixel values,
/// and must still be triangulated.
std::vector<Point> find_thin_obstacles(const Scan& scan, const SearchedFrame& lit,
                                       const std::optional<SearchedFrame>& dark, const Rig& rig,
                                       Size frame_size);

}  // namespace rangeline
