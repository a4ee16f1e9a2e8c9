#pragma once

#include "core/gauge/features.hpp"

namespace rangeline {

/// Finds the two edges of one part or one gap, to a fraction of the spacing of the scan lines.
/// `base` is the line through the surface around the feature.
///
/// A sharp edge is located where the higher surface ends, and a sloping side at half its height. In
/// a section that is otherwise flat, a run of scan lines without points counts as a gap. Returns
/// nothing unless the section holds exactly one feature, with surface on both sides of it.
std::optional<std::array<FeaturePoint, 2>> edges_of(const ProfileSection& section,
                                                    const FittedLine& base);

}  // namespace rangeline
