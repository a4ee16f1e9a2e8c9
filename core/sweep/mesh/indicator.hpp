#pragma once

#include "core/sweep/mesh/envelope.hpp"
#include "core/sweep/mesh/resolution.hpp"
#include "core/sweep/mesh/sparse_grid.hpp"

namespace rangeline::meshing {

/// Fits a function that is positive inside the object and negative outside. It starts on a coarse
/// grid over the whole envelope, and each finer grid covers only a band around the surface.
/// Throws Error if that band needs too much memory.
SparseGrid fit_indicator(const std::vector<Sample>& samples, const Envelope& envelope,
                         const Resolution& resolution, const SweepStage& stage);

}  // namespace rangeline::meshing
