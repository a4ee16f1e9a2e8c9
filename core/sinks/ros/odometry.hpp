#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/sinks/ros/names.hpp"
#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

namespace rangeline::ros {

/// Checks a topic's name, which may be absolute or relative to the node's namespace. Throws Error
/// for a name that ROS would refuse.
std::string parse_topic_name(std::string_view text);

/// Subscribes to a topic of nav_msgs/Odometry, and returns a function for PipelineOptions::pose_of.
/// That function interpolates between the messages by their stamps. If the frame is newer than the
/// last message, it waits briefly for the next one. The subscription lasts as long as any copy of
/// the function. Throws Error.
std::function<std::optional<Pose>(const Stamp&)> subscribe_to_odometry(const std::string& topic,
                                                                       const Names& names,
                                                                       const Warn& warn);

}  // namespace rangeline::ros
