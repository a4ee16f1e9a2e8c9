#pragma once

#include "core/sweep/join/surface.hpp"

namespace rangeline::joining {

/// Removes speckles, flying points at depth edges and second reflections, and returns their number.
/// The surfaces must be those of the profiles, and no longer fit them afterwards.
std::size_t remove_strays(PosedProfiles& profiles, const Surfaces& surfaces,
                          const std::optional<TablePlane>& table, const SweepStage& stage);

}  // namespace rangeline::joining
