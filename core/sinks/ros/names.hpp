#pragma once

#include <string>

namespace rangeline::ros {

/// Builds the names of topics and coordinate frames from --ros-namespace and --ros-base-frame.
struct Names {
  std::string
      node_namespace;  ///< The ROS namespace, without a slash at either end. It may be empty.
  std::string base_frame = "base_link";

  /// Returns a topic's absolute name, such as "/front/scan".
  [[nodiscard]] std::string topic(std::string_view name) const { return "/" + qualified(name); }
  /// Returns a coordinate frame's name, such as "front/rangeline_laser". All of a robot's frames
  /// share one TF tree, so the name must differ from a second rig's, and from the "laser" and
  /// "camera_link" that lidars and depth cameras use.
  [[nodiscard]] std::string frame(std::string_view name) const {
    return qualified("rangeline_" + std::string(name));
  }
  /// Puts the namespace, if there is one, before a name.
  [[nodiscard]] std::string qualified(std::string_view name) const {
    return node_namespace + (node_namespace.empty() ? "" : "/") + std::string(name);
  }
  friend bool operator==(const Names&, const Names&) = default;
};

/// Both functions check a name that the user gave, and remove a leading slash. They throw Error for
/// a name that ROS would refuse.
std::string parse_namespace(std::string_view text);
std::string parse_frame_name(std::string_view text);

}  // namespace rangeline::ros
