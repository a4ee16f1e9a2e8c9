#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <vector>

#include "core/sweep/mesh/footprint.hpp"
#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

/// The space that the object may fill: a convex polyhedron just outside the samples' convex hull.
/// With a table, it reaches straight down to that, but only over the samples' footprint.
class Envelope {
 public:
  Envelope(const std::vector<Sample>& samples, float pitch_m, bool has_table);

  /// Returns how far inside the point is. Outside, the result is negative.
  [[nodiscard]] float depth_m(const Eigen::Vector3f& at_m) const;
  /// With a table, the box begins there.
  [[nodiscard]] const Eigen::AlignedBox3f& bounds_m() const { return bounds_m_; }
  [[nodiscard]] bool has_table() const { return footprint_.has_value(); }

 private:
  Eigen::ArrayX3f normals_;
  Eigen::ArrayXf distances_m_;
  Eigen::AlignedBox3f bounds_m_;
  std::optional<Footprint> footprint_;
};

}  // namespace rangeline::meshing
