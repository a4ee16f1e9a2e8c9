#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

namespace rangeline {

/// A straight line in the plane, with the points that it was fitted to.
struct FittedLine {
  Eigen::Vector2d centre;               ///< The centroid of the points.
  Eigen::Vector2d direction;            ///< A unit vector whose x is not negative.
  std::vector<Eigen::Vector2d> points;  ///< The inliers, in their original order.
  double scatter = 0;                   ///< The inliers' RMS distance from the line.

  /// Returns a point's signed distance from the line, which is positive on the side of +y.
  [[nodiscard]] double offset_of(const Eigen::Vector2d& point) const {
    return direction.x() * (point.y() - centre.y()) - direction.y() * (point.x() - centre.x());
  }
  /// Returns the foot of the perpendicular from `point` to the line.
  [[nodiscard]] Eigen::Vector2d foot_of(const Eigen::Vector2d& point) const {
    return centre + direction * direction.dot(point - centre);
  }
  [[nodiscard]] double y_at(double x) const {
    return centre.y() + (x - centre.x()) * direction.y() / direction.x();
  }
};

/// Fits a line to two or more points by total least squares.
FittedLine line_through(std::vector<Eigen::Vector2d> points);

/// Fits the line that has the most points within `tolerance` of it, and ignores the other points.
/// Returns nothing if there are fewer than three inliers.
std::optional<FittedLine> robust_line(std::span<const Eigen::Vector2d> points, double tolerance);

/// Splits points into straight parts: fits a robust line, removes the points near it, and repeats
/// until the best line has fewer than `min_points` inliers.
std::vector<FittedLine> straight_parts(std::vector<Eigen::Vector2d> points, double tolerance,
                                       std::size_t min_points);

}  // namespace rangeline
