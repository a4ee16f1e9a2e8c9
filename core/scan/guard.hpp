#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// The guard: one verdict on a scan that tells a robot whether it may drive on.
namespace rangeline {

/// A live frame that is older than this no longer shows that the way is clear.
inline constexpr std::chrono::milliseconds guard_timeout(500);

/// How far below the ground a point must lie to be a drop that a robot has to avoid: the rig's
/// `drop`, or else 5 cm. Nothing if the rig does not say where the ground is.
std::optional<double> dangerous_drop_m(const Rig& rig);

/// Of the scan lines that `flagged` marks, those that are not stray: together with flagged
/// neighbours on the same surface they cover at least the width of a thin pole.
std::vector<std::size_t> without_strays(const Scan& scan, const std::vector<bool>& flagged);

/// The verdict for a calibrated scan. Obstacles count within `reach_m`, and the stripe must be seen
/// on the scan lines that cross `roi`, or on all of them if there is none.
///
/// A few false points flash up now and then. So a thin obstacle counts only if one of the `earlier`
/// scans has it too, which delays the stop by one frame. If none of those is from just before this
/// scan, as with a single photo, it counts at once.
Guard guard_verdict(const Scan& scan, double reach_m, const std::optional<Region>& roi,
                    std::span<const Scan> earlier = {});

/// Adds `scan` to the earlier scans for the next verdict, and keeps only the newest two.
void remember_for_guard(const Scan& scan, std::vector<Scan>& earlier);

}  // namespace rangeline
