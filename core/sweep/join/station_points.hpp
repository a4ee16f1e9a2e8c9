#pragma once

#include "core/sweep/join/table_motion.hpp"
#include "core/sweep/statistics.hpp"
#include "core/sweep/work.hpp"

namespace rangeline::joining {

/// A point in the frame of the scanning station, which stands still: the table's turn is not
/// undone. The table and the background therefore give the same points in every profile.
struct StationPoint {
  Eigen::Vector3f position_m;  ///< As from TableMotion::table_from_optical().
  /// The share of the table's turning during which its scan line showed this same point. It is high
  /// for the table and the background, but also for a round object on the axis.
  float constancy = 0;
  bool level = false;   ///< The stripe is about perpendicular to the axis here.
  bool behind = false;  ///< It is on the far side of the axis from the laser.

  [[nodiscard]] float radius_m() const { return position_m.head<2>().norm(); }
  /// The limit is low, since the object hides or shades much of what stands still.
  [[nodiscard]] bool may_be_static() const { return constancy > 0.1F; }
  [[nodiscard]] bool is_static() const { return constancy > 0.5F; }
};

struct StationPoints {
  std::vector<std::vector<StationPoint>> profiles;  ///< In the order of the profiles' points.
  Eigen::Vector3f camera_m;
  /// Points that are nearer to each other than this count as the same. It is a few pixels.
  float tolerance_m = 0;

  /// Whether a point may be on the ceiling of the scanner's housing.
  [[nodiscard]] bool is_overhead(const StationPoint& point) const {
    return point.level && point.may_be_static() && point.position_m.z() > camera_m.z();
  }
};

StationPoints station_points(const PosedProfiles& profiles, const TableMotion& motion);

}  // namespace rangeline::joining
