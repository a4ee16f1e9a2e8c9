#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::ui {

/// A scan's point on a flat map, in metres; without a calibrated rig, in pixels.
struct MapPoint {
  int line = 0;
  double across = 0;  ///< Rightwards, or down the picture where the stripe is upright.
  double ahead = 0;
};

/// The `ok` points within the sheet of light, where lengths are true whatever the camera's angle.
/// With a `zero`, `ahead` counts from what each line saw then.
std::vector<MapPoint> profile_of(const Scan& scan, const Rig& rig,
                                 const std::optional<Scan>& zero = {});

/// Every ranged point as seen from above: on the robot's ground if the rig has a mounting, else
/// within the sheet of light.
std::vector<MapPoint> top_view_of(const Scan& scan, const Rig& rig);

/// The profile's level at a cursor: the median of the closest few points within `reach`.
std::optional<double> level_at(std::span<const MapPoint> profile, double across, double reach);

}  // namespace rangeline::ui
