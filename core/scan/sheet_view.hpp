#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// The points that a laser would have on its `ambiguous` lines if the stripes there were its own,
/// each with its line. A line may have several.
using ContestedPoints = std::span<const std::pair<std::size_t, Point>>;

/// What one laser's scan shows of the space around the rig: the hazards on which the light ends,
/// and the places through which it passes. A hazard is an obstacle or a drop in the floor.
/// Positions are in the robot's frame, or without a mounting in the camera's optical frame. The
/// guard's length is Settings::guard_m.
class SheetView {
 public:
  struct Hazard {
    /// For a drop, this is where the light passes the level of the ground.
    Eigen::Vector3d position_m;
    std::size_t line = 0;
    bool is_drop = false;
    double height_m = 0;  ///< Above the ground. It stays the same when the position is transformed.
  };
  /// Neighbouring hazards on one surface, as in LineCluster.
  struct Cluster {
    std::vector<Hazard> hazards;
    bool is_wide = false;
    bool is_doubtful = false;  ///< It exists only if contested points are this laser's.
  };
  /// A place's distance from the robot, and whether it is in the robot's way.
  struct Bearing {
    double range_m = 0;  ///< Along the ground, if the rig has a mounting.
    bool is_ahead = false;
    /// It is ahead, and no further to the side than the camera sees at the guard's length. A robot
    /// that drives straight on will come to have it in view and within that length.
    bool is_in_path = false;
  };

  /// The rig must be calibrated, have a guard, and have no list of lasers. The scan's points must
  /// not be in the fixed frame yet.
  SheetView(const Scan& scan, const Rig& rig, ContestedPoints contested = {});

  /// The obstacles and drops at any range that is worth remembering, without stray points.
  /// The doubtful clusters come last, and may repeat hazards of the others.
  [[nodiscard]] const std::vector<Cluster>& clusters() const { return clusters_; }

  /// Whether the rig's settings make an obstacle of something that spans these heights.
  [[nodiscard]] bool is_obstacle_at(const Interval& heights_m) const;

  [[nodiscard]] Bearing bearing_of(const Eigen::Vector3d& place_m) const;

  /// Returns the distance of a place from the sheet of light. It is positive on the side that the
  /// sheet has yet to sweep as the robot drives forward: above a sheet that is aimed down.
  [[nodiscard]] double lead_on_sheet_m(const Eigen::Vector3d& place_m) const;

  /// Returns true if the scan shows that a hazard is gone, false if it shows otherwise, and nothing
  /// if the light misses its place. An obstacle is gone if the stripe lies beyond it, and a drop is
  /// gone if there is floor. With `by_line`, the hazard's own scan line is consulted, which is
  /// right only if the rig has not moved since it was seen there.
  [[nodiscard]] std::optional<bool> shows_gone(const Hazard& hazard, bool by_line) const;

 private:
  /// The light from the laser to one scan line's point.
  struct Ray {
    double angle_rad = 0;  ///< Within the sheet.
    double length_m = 0;
    double margin_m = 0;  ///< How far the length may be wrong.
    bool ends_in_drop = false;
  };

  [[nodiscard]] Ray ray_to(const Eigen::Vector3d& place_m) const;
  /// Returns the hazard that a point at this place is, if it is one.
  [[nodiscard]] std::optional<Hazard> hazard_at(Eigen::Vector3d place_m, const Point& point,
                                                std::size_t line) const;
  void find_clusters(const Scan& scan, const std::vector<std::optional<Hazard>>& hazards,
                     bool are_doubtful);

  double reach_m_;
  bool has_ground_;
  Interval obstacle_heights_m_;
  Eigen::Vector3d laser_m_;   ///< The point of the sheet that is nearest to the camera.
  Eigen::Vector3d normal_;    ///< The sheet's, pointing to the side that it has yet to sweep.
  Eigen::Vector3d along_;     ///< The direction within the sheet from which angles count.
  Eigen::Vector3d origin_m_;  ///< The point from which the guard's length counts.
  Eigen::Vector3d forward_;
  double half_path_width_m_ = 0;
  std::vector<std::optional<Ray>> rays_by_line_;
  std::vector<Ray> rays_by_angle_;
  std::vector<Cluster> clusters_;
};

}  // namespace rangeline
