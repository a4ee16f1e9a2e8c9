#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::ui {

/// The points of the last Settings::memory_s seconds, kept in the fixed frame of the scans' poses.
///
/// The points are thinned on a voxel grid, in which each voxel keeps its newest point. The voxels
/// grow whenever there are too many points, so the size is bounded however long the memory is and
/// however fast scans arrive. The floor has a grid of its own, so that it neither displaces the
/// obstacles nor makes their voxels grow.
class Trail {
 public:
  static constexpr std::size_t most_points_per_grid = 20'000;

  enum class Kind : std::uint8_t {
    floor,  ///< On the ground, or otherwise outside Settings::height_m.
    obstacle,
    drop
  };

  /// A remembered point, as seen from the rig's present pose.
  struct Dot {
    Eigen::Vector3f position_m;  ///< In the scan coordinates that move with the rig.
    float age = 0;               ///< From 0 for a new point to 1 for one that is about to expire.
    Kind kind = Kind::floor;
    std::uint8_t laser = 0;
  };

  /// Adds one laser's scan, if it has a pose. `scan` and `rig` are as LaserSplitter gives them. A
  /// second scan of the same frame replaces the first.
  void add(const Scan& scan, const Rig& rig, std::size_t laser);
  void clear() { *this = {}; }

  /// Returns the points that are remembered at the time of `stamp`, the floor first. Returns none
  /// if the stamp has no pose.
  [[nodiscard]] std::vector<Dot> seen_from(const Stamp& stamp, const Rig& rig) const;
  /// How many points are stored. Some of them may have expired.
  [[nodiscard]] std::size_t size() const {
    return grids_[0].points.size() + grids_[1].points.size();
  }

 private:
  struct StoredPoint {
    Eigen::Vector3d position_m;
    std::chrono::microseconds time;
    std::int64_t sequence;
    Kind kind;
    std::uint8_t laser;
  };

  struct VoxelGrid {
    std::unordered_map<std::uint64_t, StoredPoint> points;
    double voxel_m = 0;  ///< It is 0 until the first point has given the scene's scale.
    double smallest_voxel_m = 0;

    void insert(const StoredPoint& point);
    void resize_voxels(double factor);
  };

  void remove_older_than(std::chrono::microseconds time);

  std::array<VoxelGrid, 2> grids_;  ///< For the floor, and for everything else.
  std::array<std::optional<std::int64_t>, Laser::most> last_sequences_;
  std::chrono::microseconds next_removal_{0};
};

}  // namespace rangeline::ui
