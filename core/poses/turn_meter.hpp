#pragma once

#include <cmath>
#include <optional>

#include "core/base/angles.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline {

/// Adds up how far a turntable has turned. It goes by the poses, so that it also follows an encoder
/// and counts the frames that a camera has missed.
class TurnMeter {
 public:
  void add(const Pose& pose, const Rig& rig) {
    if (!rig.motion.turntable) return;
    const Eigen::Quaterniond orientation(pose.quaternion.data());
    const Eigen::AngleAxisd step(previous_.value_or(orientation).conjugate() * orientation);
    const Eigen::Vector3d axis = posed_from_optical(rig).linear() *
                                 Eigen::Vector3d(rig.motion.turntable->axis.data()).normalized();
    turned_deg_ += deg_per_rad * step.angle() * step.axis().dot(axis);
    previous_ = orientation;
  }

  /// Returns nothing if there is no turntable.
  [[nodiscard]] std::optional<double> turned_deg() const {
    return previous_ ? std::optional(std::abs(turned_deg_)) : std::nullopt;
  }
  /// Whether the latest pose is a whole revolution from the first, and so repeats it.
  [[nodiscard]] bool has_made_revolution() const {
    constexpr double rounding_deg = 1e-6;
    return std::abs(turned_deg_) > 360 - rounding_deg;
  }

 private:
  std::optional<Eigen::Quaterniond> previous_;
  double turned_deg_ = 0;
};

}  // namespace rangeline
