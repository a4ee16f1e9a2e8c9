#pragma once

#include <optional>
#include <span>
#include <string>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// Returns a message for the user if many of a scan's lines are contested, which means that their
/// stripe could be that of either of two lasers. It names the lasers, and the ways to tell them
/// apart that suit this rig. `lasers` has the rig of each laser alone, from rig_of_one_laser().
std::optional<std::string> contest_warning(const Scan& scan, std::span<const Rig> lasers,
                                           Size frame_size);

}  // namespace rangeline
