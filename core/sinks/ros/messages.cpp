#include "core/sinks/ros/messages.hpp"

#include <fmt/format.h>

#include "core/files/byte_writer.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/sinks/ros/cdr.hpp"

namespace rangeline::ros {
namespace {

/// Formats a nested type's definition, as ros2msg appends it to that of the type that uses it.
std::string dependency(std::string_view type, std::string_view fields) {
  return fmt::format("{}\nMSG: {}\n{}", std::string(80, '='), type, fields);
}

std::string header_dependencies() {
  return dependency("std_msgs/Header", "builtin_interfaces/Time stamp\nstring frame_id\n") +
         dependency("builtin_interfaces/Time", "int32 sec\nuint32 nanosec\n");
}

}  // namespace

std::string laser_scan_definition() {
  return "std_msgs/Header header\nfloat32 angle_min\nfloat32 angle_max\nfloat32 angle_increment\n"
         "float32 time_increment\nfloat32 scan_time\nfloat32 range_min\nfloat32 range_max\n"
         "float32[] ranges\nfloat32[] intensities\n" +
         header_dependencies();
}

std::string laser_scan(std::uint64_t time_ns, std::string_view frame, const LaserScan& scan,
                       float since_last_s) {
  constexpr float time_between_rays_s = 0;  // All rays come from one exposure.
  const float steps = static_cast<float>(scan.ranges_m.size()) - 1;
  Cdr cdr;
  cdr.add_header(time_ns, frame);
  cdr.add(scan.angle_min_rad, scan.angle_min_rad + steps * scan.angle_step_rad, scan.angle_step_rad,
          time_between_rays_s, since_last_s, scan.range_min_m, scan.range_max_m);
  cdr.add_sequence<float>(scan.ranges_m);
  cdr.add_sequence<float>(scan.intensities);
  return cdr.message();
}

std::string point_cloud_definition() {
  return "std_msgs/Header header\nuint32 height\nuint32 width\nsensor_msgs/PointField[] fields\n"
         "bool is_bigendian\nuint32 point_step\nuint32 row_step\nuint8[] data\nbool is_dense\n" +
         header_dependencies() +
         dependency("sensor_msgs/PointField",
                    "uint8 INT8=1\nuint8 UINT8=2\nuint8 INT16=3\nuint8 UINT16=4\nuint8 INT32=5\n"
                    "uint8 UINT32=6\nuint8 FLOAT32=7\nuint8 FLOAT64=8\n"
                    "string name\nuint32 offset\nuint8 datatype\nuint32 count\n");
}

std::string point_cloud(std::uint64_t time_ns, std::string_view frame,
                        std::span<const CloudPoint> points, bool with_laser) {
  constexpr std::array<std::string_view, 6> names{"x", "y", "z", "intensity", "sigma", "laser"};
  constexpr std::uint8_t uint32_type = 6;
  constexpr std::uint8_t float32_type = 7;
  constexpr std::uint32_t field_bytes = 4;
  constexpr std::uint32_t rows = 1;  // An unorganised cloud is a single row.
  constexpr std::uint32_t values_per_field = 1;
  constexpr bool big_endian = false;
  constexpr bool all_finite = true;
  static_assert(sizeof(CloudPoint) == names.size() * field_bytes);
  const std::span fields(names.data(), names.size() - (with_laser ? 0 : 1));
  const auto point_bytes = static_cast<std::uint32_t>(fields.size() * field_bytes);
  std::string data;
  data.reserve(points.size() * point_bytes);
  for (const CloudPoint& point : points)
    data.append(reinterpret_cast<const char*>(&point), point_bytes);
  Cdr cdr;
  cdr.add_header(time_ns, frame);
  cdr.add(rows, static_cast<std::uint32_t>(points.size()));
  cdr.add_count(fields.size());
  for (std::uint32_t offset = 0; const std::string_view field : fields) {
    cdr.add_text(field);
    cdr.add(offset, field == names.back() ? uint32_type : float32_type, values_per_field);
    offset += field_bytes;
  }
  cdr.add(big_endian, point_bytes, static_cast<std::uint32_t>(data.size()));
  cdr.add_blob(data);
  cdr.add(all_finite);
  return cdr.message();
}

std::string camera_info_definition() {
  return "std_msgs/Header header\nuint32 height\nuint32 width\nstring distortion_model\n"
         "float64[] d\nfloat64[9] k\nfloat64[9] r\nfloat64[12] p\n"
         "uint32 binning_x\nuint32 binning_y\nsensor_msgs/RegionOfInterest roi\n" +
         header_dependencies() +
         dependency(
             "sensor_msgs/RegionOfInterest",
             "uint32 x_offset\nuint32 y_offset\nuint32 height\nuint32 width\nbool do_rectify\n");
}

std::string camera_info(std::uint64_t time_ns, std::string_view frame, const Lens& lens,
                        Size size) {
  const auto model = static_cast<std::size_t>(lens.model);
  Cdr cdr;
  cdr.add_header(time_ns, frame);
  cdr.add(size.height, size.width);
  cdr.add_text(distortion_model_words.at(model));
  cdr.add_sequence<double>(std::span(lens.distortion).first(distortion_counts.at(model)));
  // The camera matrix K, the rectification R (the identity), and the projection P, by rows.
  cdr.add(lens.fx_px, 0.0, lens.cx_px, 0.0, lens.fy_px, lens.cy_px, 0.0, 0.0, 1.0);
  cdr.add(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
  cdr.add(lens.fx_px, 0.0, lens.cx_px, 0.0, 0.0, lens.fy_px, lens.cy_px, 0.0, 0.0, 0.0, 1.0, 0.0);
  cdr.add(0U, 0U, 0U, 0U, 0U, 0U, false);  // No binning, and no region of interest.
  return cdr.message();
}

std::string transforms_definition() {
  return "geometry_msgs/TransformStamped[] transforms\n" +
         dependency(
             "geometry_msgs/TransformStamped",
             "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform\n") +
         header_dependencies() +
         dependency("geometry_msgs/Transform",
                    "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n") +
         dependency("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z\n") +
         dependency("geometry_msgs/Quaternion", "float64 x\nfloat64 y\nfloat64 z\nfloat64 w\n");
}

std::string transforms(std::uint64_t time_ns, std::span<const FrameTransform> frame_transforms) {
  Cdr cdr;
  cdr.add_count(frame_transforms.size());
  for (const auto& [parent, child, parent_from_child] : frame_transforms) {
    const Eigen::Vector3d translation = parent_from_child.translation();
    const Eigen::Quaterniond rotation(parent_from_child.linear());
    cdr.add_header(time_ns, parent);
    cdr.add_text(child);
    cdr.add(translation.x(), translation.y(), translation.z(), rotation.x(), rotation.y(),
            rotation.z(), rotation.w());
  }
  return cdr.message();
}

std::string string_message(std::string_view text) {
  Cdr cdr;
  cdr.add_text(text);
  return cdr.message();
}

std::string compressed_image(std::uint64_t time_ns, std::string_view frame, std::string_view jpeg,
                             bool is_grey) {
  Cdr cdr;
  cdr.add_header(time_ns, frame);
  cdr.add_text(is_grey ? "mono8; jpeg compressed mono8" : "bgr8; jpeg compressed bgr8");
  cdr.add_blob(jpeg);
  return cdr.message();
}

std::string diagnostics(std::uint64_t time_ns, std::string_view hardware,
                        std::span<const Diagnosis> diagnoses) {
  Cdr cdr;
  cdr.add_header(time_ns, "");
  cdr.add_count(diagnoses.size());
  for (const auto& [level, name, message, values] : diagnoses) {
    cdr.add(static_cast<std::uint8_t>(level));
    for (const std::string_view text :
         {std::string_view(name), std::string_view(message), hardware})
      cdr.add_text(text);
    cdr.add_count(values.size());
    for (const auto& [key, value] : values) {
      cdr.add_text(key);
      cdr.add_text(value);
    }
  }
  return cdr.message();
}

}  // namespace rangeline::ros
