#pragma once

#include <span>
#include <string>

#include "core/sinks/ros/laser_scan.hpp"

/// The standard ROS 2 messages that rangeline publishes, written without ROS's libraries. Each
/// `..._definition` gives a type's definition in the ros2msg format, which a bag stores. The other
/// functions return one message in CDR, and their `frame` is the name of a coordinate frame.
namespace rangeline::ros {

/// sensor_msgs/LaserScan. `since_last_s` is the time since the previous scan.
std::string laser_scan_definition();
std::string laser_scan(std::uint64_t time_ns, std::string_view frame, const LaserScan& scan,
                       float since_last_s);

/// One point of a sensor_msgs/PointCloud2, in the same layout as in the message.
struct CloudPoint {
  Eigen::Vector3f position_m;
  float intensity = 0;
  float sigma_m = 0;
  std::uint32_t laser = 0;  ///< As Point::laser. A message has this field only `with_laser`.
};
std::string point_cloud_definition();
std::string point_cloud(std::uint64_t time_ns, std::string_view frame,
                        std::span<const CloudPoint> points, bool with_laser = false);

/// sensor_msgs/CameraInfo.
std::string camera_info_definition();
std::string camera_info(std::uint64_t time_ns, std::string_view frame, const Lens& lens, Size size);

/// One transform of a tf2_msgs/TFMessage.
struct FrameTransform {
  std::string parent;
  std::string child;
  Eigen::Isometry3d parent_from_child;
};
std::string transforms_definition();
std::string transforms(std::uint64_t time_ns, std::span<const FrameTransform> frame_transforms);

/// std_msgs/String.
inline constexpr std::string_view string_definition = "string data\n";
std::string string_message(std::string_view text);

/// sensor_msgs/CompressedImage.
std::string compressed_image(std::uint64_t time_ns, std::string_view frame, std::string_view jpeg,
                             bool is_grey);

/// One status of a diagnostic_msgs/DiagnosticArray.
struct Diagnosis {
  enum class Level : std::uint8_t { ok, warning, error };
  Level level = Level::ok;
  std::string name;
  std::string message;
  std::vector<std::pair<std::string, std::string>> values;
};
std::string diagnostics(std::uint64_t time_ns, std::string_view hardware,
                        std::span<const Diagnosis> diagnoses);

}  // namespace rangeline::ros
