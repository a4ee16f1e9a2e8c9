#pragma once

#include <filesystem>
#include <memory>

#include "core/sinks/sink.hpp"

namespace rangeline {

/// A ROS 2 bag with /scan, /points, /camera_info and /tf_static.
std::unique_ptr<Sink> open_mcap_sink(const std::filesystem::path& path);

}  // namespace rangeline
