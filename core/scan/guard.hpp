#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// The guard: one verdict on a scan that tells a robot whether it may drive on.
namespace rangeline {

/// If a live frame is older than this, the verdict cannot be `clear`.
inline constexpr std::chrono::milliseconds guard_timeout(500);

/// Returns how far below the ground a point must lie to be a drop that the robot has to avoid: the
/// rig's `drop` setting, or else 5 cm. Returns nothing if there is no such setting and the rig does
/// not say where the ground is.
std::optional<double> dangerous_drop_m(const Rig& rig);

/// Whether the point is a drop, or an obstacle within `reach_m`.
bool is_dangerous(const Point& point, double reach_m);

/// Neighbouring scan lines whose points lie on one surface.
struct LineCluster {
  std::vector<std::size_t> lines;
  /// It is so wide that one scan suffices to believe it.
  bool is_wide = false;
};

/// Returns the clusters of flagged scan lines that are at least as wide as a thin pole.
std::vector<LineCluster> clusters_of(const Scan& scan, const std::vector<bool>& flagged);

/// Returns the indices of the flagged scan lines without stray points: those in clusters_of().
std::vector<std::size_t> without_strays(const Scan& scan, const std::vector<bool>& flagged);

/// Returns the verdict on a scan from a calibrated rig. Obstacles count if they are within
/// `reach_m`. The stripe must be seen on enough of the scan lines that cross `roi`, or of all scan
/// lines if there is no `roi`.
///
/// The detector occasionally gives a few false points in a single frame. So a thin obstacle counts
/// only if one of the `earlier` scans shows it too, which delays the stop by one frame. If there is
/// no recent earlier scan, as with a single photo, the obstacle counts at once.
Guard guard_verdict(const Scan& scan, double reach_m, const std::optional<Region>& roi,
                    std::span<const Scan> earlier = {});

/// Adds `scan` to the earlier scans for the next verdict, and keeps only the newest two.
void remember_for_guard(const Scan& scan, std::vector<Scan>& earlier);

}  // namespace rangeline
