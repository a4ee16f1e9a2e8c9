#pragma once

#include "core/gauge/stretch.hpp"

namespace rangeline {

/// What stands out of a surface, or is sunk into it.

struct Landmark {
  Eigen::Vector2d at;
  double sigma = 0;
};

/// The line through two stretches, if each lies on it.
std::optional<Surface> surface_through(const Stretch& a, const Stretch& b);

struct Step {
  Surface base;
  Landmark top;  ///< The middle of the flat top.
};

/// A flat top, and the base on one side of it or on both. The tool `step` and `calibrate blocks`
/// both read a step with this.
std::optional<Step> step_of(const Stretch& top, std::span<const Stretch> bases);

/// The line through both ends of a stretch that has a part or a gap in its middle.
std::optional<FittedLine> chord_of(const Stretch& stretch);

/// The place that lies farthest from `base`, above it for a `side` of 1 and below for −1: on a
/// flat, at the apex of an arc, or where two flanks meet.
std::optional<Landmark> extreme_of(const Stretch& stretch, const FittedLine& base, int side);

/// Where the higher surface ends on each side, or a sloping one is half way down. A stretch without
/// any points counts as a gap. Nothing unless the stretch holds both edges and the surface around
/// them.
std::optional<std::array<Landmark, 2>> edges_of(const Stretch& stretch, const FittedLine& base);

/// Each point's distance from `base`, as the median of its neighbours'.
std::vector<double> steady_offsets(const Stretch& stretch, const FittedLine& base,
                                   std::size_t reach = 2);

}  // namespace rangeline
