#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace rangeline::meshing {

/// A point on a surface, with the surface's normal.
struct OrientedPoint {
  Eigen::Vector3f position;
  Eigen::Vector3f normal;
};

/// The surface on which x·Ax/2 + b·x + c is 0. That function is about the distance from it.
struct Quadric {
  Eigen::Matrix3f a;
  Eigen::Vector3f b;
  float c = 0;

  [[nodiscard]] float value(const Eigen::Vector3f& at) const { return at.dot(a * at / 2 + b) + c; }
  [[nodiscard]] Eigen::Vector3f gradient(const Eigen::Vector3f& at) const { return a * at + b; }
  /// Moves a point that is close to the surface onto it.
  [[nodiscard]] OrientedPoint project(const Eigen::Vector3f& at) const {
    const Eigen::Vector3f slope = gradient(at);
    const Eigen::Vector3f moved = at - value(at) / slope.squaredNorm() * slope;
    return {moved, gradient(moved).normalized()};
  }
};

/// Fits a sphere or a cylinder robustly to points that are about 1 apart. Returns nothing unless
/// most of them lie on it. A general quadric would also join surfaces that do not belong together.
std::optional<Quadric> fit_quadric(const std::vector<OrientedPoint>& points);

/// Returns whether most of the points lie on the quadric, and have its normal.
bool lies_on(const std::vector<OrientedPoint>& points, const Quadric& quadric);

}  // namespace rangeline::meshing
