#pragma once

#include <string>

#include "core/sinks/ros/laser_scan.hpp"

/// ROS 2 messages: their definitions in ros2msg, and their bytes in little-endian CDR.
namespace rangeline::ros {

std::string laser_scan_definition();
std::string laser_scan(std::uint64_t time_ns, const LaserScan& scan, float since_last_s);

std::string point_cloud_definition();
/// The `ok` points.
std::string point_cloud(std::uint64_t time_ns, const Scan& scan);

std::string camera_info_definition();
std::string camera_info(std::uint64_t time_ns, const Lens& lens, Size size);

std::string transforms_definition();
/// base_link (only with a mounting) → camera_link → camera_optical_frame → laser.
std::string transforms(std::uint64_t time_ns, const std::optional<Mounting>& mounting,
                       const Eigen::Isometry3d& optical_from_laser);

}  // namespace rangeline::ros
