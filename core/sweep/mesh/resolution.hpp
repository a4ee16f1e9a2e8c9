#pragma once

#include <optional>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

struct Resolution {
  double mesh_m = 0;  ///< The cell of the grid from which the mesh is taken.
  /// The finest cell on which the surface is fitted. It is `mesh_m` times a power of two, and is
  /// greater only if the user asks for more detail than the points hold.
  float fit_m = 0;
  float pitch_m = 0;  ///< The usual distance between samples once they are merged by that cell.
  float range_m = 0;  ///< Points with a coordinate beyond this are too far out for the grid.
};

/// Chooses the resolution from the points' spacing and noise and from the thickness of walls, or
/// checks the one that the user wants. Throws Error, also if the points span no surface.
Resolution choose_resolution(const Samples& samples, std::optional<double> wanted_m);

}  // namespace rangeline::meshing
