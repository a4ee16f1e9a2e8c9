#pragma once

#include <vector>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

/// Returns made-up samples that carry rounded surfaces across gaps, such as the hidden side of a
/// post or the top of a ball. A surface is continued from a gap's border with the curvature that it
/// has there, and is kept only if it then meets the surface on the far side smoothly.
std::vector<Sample> bridge_rounded_gaps(const std::vector<Sample>& samples, float pitch_m,
                                        bool has_table, const SweepStage& stage);

}  // namespace rangeline::meshing
