#pragma once

#include "core/sweep/mesh/envelope.hpp"
#include "core/sweep/mesh/sparse_grid.hpp"

namespace rangeline::meshing {

/// A vertex stays this share of a cell away from the nodes. So no triangle is degenerate, and no
/// two vertices become equal when they are rounded to 32 bits.
inline constexpr float node_clearance = 0.04F;

/// Returns the boundary of the region in which the function is positive, within the envelope and
/// above any table. For any values at all, it is closed, manifold and free of self-intersections.
/// Only the vertices' positions and the triangles are set. The underside has z = 0 exactly.
Mesh extract_surface(const SparseGrid& grid, const Envelope& envelope, const SweepStage& stage);

}  // namespace rangeline::meshing
