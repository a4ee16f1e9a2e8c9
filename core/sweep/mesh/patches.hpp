#pragma once

#include <vector>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

/// Returns made-up samples that close the unseen areas. A Poisson surface bulges or sags there, as
/// the rest of the scene happens to push it. So those areas of a draft are pulled taut like a
/// membrane, except for walls that stand on the table, and then sampled.
std::vector<Sample> patch_unseen_areas(Mesh draft, const std::vector<Sample>& samples,
                                       float pitch_m, const SweepStage& stage);

}  // namespace rangeline::meshing
