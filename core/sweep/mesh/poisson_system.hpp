#pragma once

#include <vector>

#include "core/sweep/mesh/samples.hpp"
#include "core/sweep/mesh/sparse_grid.hpp"

namespace rangeline::meshing {

/// The indicator function has this value outside the object, its negative inside, and 0 between.
inline constexpr float outside_value = -0.5F;

struct PoissonOptions {
  /// How strongly a square cell of surface pulls the function to 0, against its smoothness.
  float screening = 0;
  /// How strongly a cell on the lattice's faces is pulled to `outside_value`. The table is not
  /// pulled, so it acts as a mirror, and walls meet it at right angles.
  float face_pull = 0;
  bool has_table = false;
  /// On a coarse grid, the two faces of a thin wall blur into one, where the function is not 0. So
  /// samples pull only as far as the normals around them agree.
  bool is_coarse = false;
  int iterations = 0;
};

/// Solves the screened Poisson equation (Kazhdan and Hoppe, 2013) at the grid's stored nodes, which
/// must include those within two cells of any sample. The nodes around them stay as they are.
void solve_poisson(SparseGrid& grid, const std::vector<Sample>& samples,
                   const PoissonOptions& options, const SweepStage& stage);

}  // namespace rangeline::meshing
