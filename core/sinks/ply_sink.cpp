#include <fmt/format.h>

#include <Eigen/Geometry>

#include "core/files/atomic_file.hpp"
#include "core/files/byte_writer.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/turns.hpp"
#include "core/scan/surface_colour.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

/// What must stay the same in all the scans of one cloud.
struct CloudLayout {
  Coordinates coordinates = Coordinates::camera;
  bool has_poses = false;
  std::vector<std::string> lasers;  ///< Empty for a rig without a list of lasers.
};

CloudLayout cloud_layout_of(const Result& result) {
  CloudLayout layout{result.setup->rig.settings.coordinates, result.scan.stamp.pose.has_value()};
  for (const Laser& laser : result.setup->rig.lasers) layout.lasers.push_back(laser.name);
  return layout;
}

/// Returns the transform from the coordinates of a scan's points to those of the cloud.
Eigen::Isometry3d cloud_from_scan(const Stamp& stamp, const Rig& rig) {
  if (!stamp.pose || rig.settings.coordinates == Coordinates::fixed)
    return Eigen::Isometry3d::Identity();
  return to_isometry(*stamp.pose) * posed_from_optical(rig) * optical_from_scan(rig);
}

constexpr std::string_view camera_axes_text = "x right, y down, z forward";

/// Describes the cloud's axes, as the rig faced at its first scan.
std::string_view cloud_axes_text(const Stamp& first, const Rig& rig) {
  const Eigen::Matrix3d cloud_from_optical =
      (first.pose ? to_isometry(*first.pose) * posed_from_optical(rig)
                  : optical_from_scan(rig).inverse())
          .linear();
  if (cloud_from_optical.isIdentity()) return camera_axes_text;
  if (cloud_from_optical.isApprox(posed_from_optical(rig).linear()))
    return "x forward, y left, z up";
  return "in the fixed frame of the poses";
}

/// Returns the header, padded to the same length for any count so that it can be rewritten in
/// place.
std::string ply_header(std::uint64_t vertices, std::string_view axes,
                       const std::vector<std::string>& lasers) {
  constexpr std::size_t longest_count = 20;
  const std::string count = std::to_string(vertices);
  std::string header =
      fmt::format("ply\nformat binary_little_endian 1.0\ncomment rangeline: metres; {}{}\n", axes,
                  std::string(longest_count - count.size(), ' '));
  for (std::size_t i = 0; i < lasers.size(); ++i)
    header += fmt::format("comment laser {} is {}\n", i, lasers[i]);
  return fmt::format(
      "{}element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\n{}end_header\n",
      header, count, lasers.empty() ? "" : "property uchar laser\n");
}

/// Appends each frame's points, and then updates the count of vertices in the header.
class PlySink : public Sink {
 public:
  PlySink(const std::filesystem::path& path, const SourceInfo& source, Warn warn)
      : name_(path), file_(path), grows_in_place_(source.live), warn_(std::move(warn)) {
    if (!file_.seekable()) {
      throw Error(
          fmt::format("cannot write {}: a PLY begins with its count of points, so it must go to a "
                      "file, not to a pipe or a device",
                      name_));
    }
  }

  void write(const Result& result) override {
    const Rig& rig = result.setup->rig;
    require_calibrated(rig, name_);
    ByteWriter records;
    if (++frames_ == 1) {
      layout_ = cloud_layout_of(result);
      axes_ = cloud_axes_text(result.scan.stamp, rig);
      records.add_bytes(header());
    }
    require_same_layout(cloud_layout_of(result));
    if (frames_ == 2 && !layout_.has_poses) {
      warn_(
          fmt::format("{} gets every frame's profile in the same place. For a sweep, give --step, "
                      "--turntable or --poses.",
                      name_));
    }
    for (std::size_t laser = 0; laser < rig.laser_count(); ++laser) {
      add_vertices(result.scan.of_laser(laser), laser, rig, shot_of_laser(result.shot, rig, laser),
                   records);
    }
    // The count is updated after the points are written, so that the file is always valid.
    file_.append_records(records.bytes());
    file_.overwrite(0, header());
    if (grows_in_place_) file_.publish();
  }

  void finish() override {
    if (frames_ == 0) file_.write(header());
    file_.commit();
  }

 private:
  [[nodiscard]] std::string header() const {
    return ply_header(vertex_count_, axes_, layout_.lasers);
  }

  void require_same_layout(const CloudLayout& now) const {
    const auto require = [&](bool is_same, std::string_view change) {
      if (is_same) return;
      throw Error(fmt::format("{} ends here: {}, and one cloud cannot hold both. Start a new file.",
                              name_, change));
    };
    require(now.coordinates == layout_.coordinates, "the coordinates were switched");
    require(now.has_poses == layout_.has_poses, "some scans have poses and others have none");
    require(now.lasers == layout_.lasers, "the rig's list of lasers was changed");
  }

  /// `scan` and `shot` are those of this laser alone.
  void add_vertices(const Scan& scan, std::size_t laser, const Rig& rig, const Shot& shot,
                    ByteWriter& records) {
    const Eigen::Isometry3d to_cloud = cloud_from_scan(scan.stamp, rig);
    const SurfaceColours colours(shot);
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
      const Point& point = scan.points[i];
      if (point.status != Status::ok) continue;
      const Eigen::Vector3f at = (to_cloud * position_of(point)).cast<float>();
      const auto [red, green, blue] = colours.at(point, scan.lines->at(i));
      records.add(at.x(), at.y(), at.z(), red, green, blue);
      if (!layout_.lasers.empty()) records.add(static_cast<std::uint8_t>(laser));
      ++vertex_count_;
    }
  }

  std::string name_;
  AtomicFile file_;
  bool grows_in_place_;
  Warn warn_;
  CloudLayout layout_;
  std::string_view axes_ = camera_axes_text;
  std::int64_t frames_ = 0;
  std::uint64_t vertex_count_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_ply_sink(const std::filesystem::path& path, const SourceInfo& source,
                                    const Warn& warn) {
  return std::make_unique<PlySink>(path, source, warn);
}

}  // namespace rangeline
