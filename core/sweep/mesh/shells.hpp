#pragma once

#include "rangeline/sweep.hpp"

namespace rangeline::meshing {

/// Removes the connected parts of an upright mesh that no scan can have shown: inner voids, what
/// lies in them, and specks with hardly any seen surface. It may leave nothing.
void remove_false_shells(Mesh& mesh, float pitch_m);

}  // namespace rangeline::meshing
