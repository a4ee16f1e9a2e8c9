#pragma once

#include <optional>

#include "core/sweep/join/planes.hpp"
#include "core/sweep/join/station_points.hpp"

namespace rangeline::joining {

/// The top of a turntable, in the coordinates of the StationPoints.
struct TableTop {
  FittedPlane plane;
  std::vector<Eigen::Vector3d> points_m;  ///< Some of its points. There are none if it is not lit.
  double radius_m = 0;                    ///< How far from the axis it is lit.
  bool at_given_point = false;  ///< It passes near the point on the axis that the rig gives.
  bool touched = false;         ///< The object reaches down to it, or nearly.
};

/// Finds the table among the level planes that the laser lights. If it is not lit, it is taken to
/// be at the given point, provided that the object stands there. Otherwise this returns nothing.
std::optional<TableTop> find_table_top(const StationPoints& station);

}  // namespace rangeline::joining
