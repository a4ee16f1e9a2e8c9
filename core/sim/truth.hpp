#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/sim/camera_rays.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::sim {

/// A point of the stripe's true centre line that the camera can see.
struct TruePoint {
  Eigen::Vector2d pixel = Eigen::Vector2d::Zero();
  Eigen::Vector3d position_m = Eigen::Vector3d::Zero();  ///< In the optical frame.
  /// Whether a detector is expected to find this point. That is so if the stripe is well above the
  /// noise, is not near a break or the frame's edge, and slants by at most 45°.
  bool graded = false;
  bool joined = false;  ///< The stripe runs unbroken from the previous point to this one.

  [[nodiscard]] double range_m() const { return position_m.norm(); }
};

/// The ground truth of one laser in one frame. A stripe has about four points to a pixel, in order
/// along the stripe, and a pointer has a single point.
struct Truth {
  std::vector<TruePoint> points;

  /// Returns the point at which the stripe crosses a scan line, or nothing if it does not. Of
  /// several crossings, it returns the nearest to the camera.
  [[nodiscard]] std::optional<TruePoint> crossing_of(const Segment& line) const;
  /// Returns the point of the stripe that is closest to a pixel, or nothing if there is no stripe.
  [[nodiscard]] std::optional<TruePoint> closest_to(const Eigen::Vector2d& pixel) const;
};

/// Traces the laser's own rays, so the truth is independent of the rendered picture and of the
/// other lasers.
Truth trace_truth(const Scene& scene, const CameraRays& rays, double time_s, std::size_t laser);

}  // namespace rangeline::sim
