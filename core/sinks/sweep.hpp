#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <optional>
#include <string>

namespace rangeline {

/// The constant motion from one frame to the next that spreads successive profiles into a point
/// cloud: a conveyor belt's translation, or a turntable's rotation. It is in the scan's
/// coordinates.
struct Sweep {
  Eigen::Vector3d step_m = Eigen::Vector3d::Zero();   ///< The rig's move relative to the scene.
  Eigen::Vector3d pivot_m = Eigen::Vector3d::Zero();  ///< A point on the turntable's axis.
  Eigen::Vector3d axis = Eigen::Vector3d::UnitY();    ///< That axis, as a unit vector.
  double turn_rad = 0;  ///< The turntable's rotation, by the right-hand rule.
};

/// Parses the values of --step and --turntable. Returns nothing if neither is given, and throws
/// Error if both are given or if a value is malformed.
std::optional<Sweep> parse_sweep(const std::optional<std::string>& step,
                                 const std::optional<std::string>& turntable);

/// Returns the transform that takes a point seen in frame number `frame` to where that piece of the
/// scene was at frame 0.
Eigen::Isometry3d start_from_frame(const Sweep& sweep, std::int64_t frame);

}  // namespace rangeline
