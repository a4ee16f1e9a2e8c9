#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {

/// The part of the table on which an object may stand: what lies under the samples, behind their
/// walls, or within a ring of them. It keeps apart the parts that were seen only from above.
class Footprint {
 public:
  /// `bounds_m` must hold all the samples.
  Footprint(const std::vector<Sample>& samples, const Eigen::AlignedBox3f& bounds_m, float pitch_m);

  /// Returns about how far inside the outline the point lies. Outside, the result is negative.
  [[nodiscard]] float depth_m(const Eigen::Vector3f& at_m) const;

 private:
  [[nodiscard]] Eigen::Array2f pixel_of(const Eigen::Vector3f& at_m) const {
    return (at_m.head<2>().array() - origin_m_) / pixel_m_;
  }

  float pixel_m_;
  Eigen::Array2f origin_m_;
  Eigen::ArrayXXf depths_m_;  ///< By x and y.
};

}  // namespace rangeline::meshing
