#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

/// A convex polyhedron just outside the samples' convex hull. The mesh is cut off there, so that an
/// unseen side gets a flat lid and cannot bulge. With a table, it reaches straight down to that.
class Envelope {
 public:
  Envelope(const std::vector<Sample>& samples, float pitch_m, bool has_table);

  /// Returns how far inside the point is. Outside, the result is negative.
  [[nodiscard]] float depth_m(const Eigen::Vector3f& at_m) const;
  /// With a table, the box begins there.
  [[nodiscard]] const Eigen::AlignedBox3f& bounds_m() const { return bounds_m_; }
  [[nodiscard]] bool has_table() const { return has_table_; }

 private:
  Eigen::ArrayX3f normals_;
  Eigen::ArrayXf distances_m_;
  Eigen::AlignedBox3f bounds_m_;
  bool has_table_;
};

}  // namespace rangeline::meshing
