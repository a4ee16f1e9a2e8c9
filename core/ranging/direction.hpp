#pragma once

#include <optional>

#include "core/ranging/lane.hpp"

namespace rangeline {

/// The rig's scan lines, with `automatic` replaced where the rig alone can tell.
ScanLines lines_by_rig(const Rig& rig);

/// Ranges a frame both ways on `lane`: columns or rows, or nothing if neither shows a stripe.
std::optional<ScanLines> lines_by_frame(Lane& lane, const Frame& frame, const Rig& rig,
                                        const std::optional<Background>& background);

}  // namespace rangeline
