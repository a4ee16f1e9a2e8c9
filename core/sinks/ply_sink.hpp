#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/sinks/sink.hpp"

namespace rangeline {

/// How the scene moves from one frame to the next, in the optical frame.
struct Sweep {
  Eigen::Vector3d step_m = Eigen::Vector3d::Zero();   ///< Of the rig, against the scene.
  Eigen::Vector3d pivot_m = Eigen::Vector3d::Zero();  ///< A point on the turntable's axis.
  Eigen::Vector3d axis = Eigen::Vector3d::UnitY();
  double turn_rad = 0;  ///< Of the table, by the right-hand rule.
};

/// From the texts of --step and --turntable; nothing if there is neither. Throws Error.
std::optional<Sweep> parse_sweep(const std::optional<std::string>& step,
                                 const std::optional<std::string>& turntable);

/// A binary point cloud of the `ok` points, each where it lay at frame 0, in the colour of the
/// surface beside the stripe.
std::unique_ptr<Sink> open_ply_sink(const std::filesystem::path& path,
                                    const std::optional<Sweep>& sweep, const Warn& warn);

}  // namespace rangeline
