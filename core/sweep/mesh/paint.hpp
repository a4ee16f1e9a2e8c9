#pragma once

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

/// Gives each vertex the colour of the nearest samples, and says whether it was seen.
void paint_vertices(Mesh& mesh, const std::vector<Sample>& samples, float pitch_m,
                    const SweepStage& stage);

}  // namespace rangeline::meshing
