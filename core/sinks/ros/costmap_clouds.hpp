#pragma once

#include <vector>

#include "core/sinks/ros/messages.hpp"

namespace rangeline::ros {

/// A scan as point clouds for a Nav2 costmap, in the robot's frame. A costmap marks the cells that
/// hold obstacles, and clears the cells along the ray from the sensor to each clearing point.
struct CostmapClouds {
  std::vector<CloudPoint> obstacles;  ///< The points to mark, including the drops.
  std::vector<CloudPoint> clearing;   ///< The ends of rays along which the light met no obstacle.
  /// The drops, such as stairs that lead down. Each point lies where the floor should have been. A
  /// costmap is flat, so any ray that passes over a drop would clear it. These points therefore
  /// belong in a layer of their own, which nothing clears.
  std::vector<CloudPoint> drops;
  /// Set if too little of the stripe is seen for an empty cloud to mean that the way is free.
  /// `clearing` is then empty. Empty clouds must not be published, so that Nav2 notices the
  /// failure.
  bool blind = false;
};

/// Sorts one laser's points into those clouds. The scan and the rig are as from LaserSplitter, and
/// the rig must be calibrated and have a mounting.
CostmapClouds costmap_clouds(const Scan& scan, const Rig& rig, Size frame_size);

}  // namespace rangeline::ros
