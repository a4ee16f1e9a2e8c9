#pragma once

#include "core/sweep/join/surface.hpp"

namespace rangeline::joining {

/// For a sweep without a turntable: finds the plane on which the object lies, if that was seen. It
/// removes that plane, what is under it, and any wall behind the object, and counts them in the
/// report.
std::optional<TablePlane> isolate_on_plane(PosedProfiles& profiles, SweepReport& report,
                                           const SweepStage& stage);

}  // namespace rangeline::joining
