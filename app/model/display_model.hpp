#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/sweep/profiles.hpp"
#include "rangeline/sweep.hpp"

/// Clouds and meshes in the form in which the 3D view draws them. The coordinates are turned so
/// that z is up, and any table is at z = 0.
namespace rangeline::ui {

/// It is laid out so that it can be copied to a graphics card as it is.
struct DisplayVertex {
  std::array<float, 3> position_m{};
  float sigma_m = 0;
  std::array<std::int8_t, 3> normal{};  ///< Scaled to a length of 127.
  std::uint8_t filled = 0;              ///< 1 where a mesh's surface was not seen.
  std::array<std::uint8_t, 3> rgb{};
  std::uint8_t laser = 0;  ///< An index into DisplayModel::lasers.
};

/// The upright cylinder that holds the object. It leaves out a few points, and the background.
struct ObjectBounds {
  Eigen::Vector3f centre_m = Eigen::Vector3f::Zero();
  float radius_m = 0.05F;
  float height_m = 0;

  /// The radius of the sphere around the cylinder.
  [[nodiscard]] float reach_m() const { return std::hypot(radius_m, height_m / 2); }
};

/// What a cloud and its mesh have in common, so that the view does not move between them.
struct DisplayFrame {
  Eigen::Isometry3d display_from_cloud = Eigen::Isometry3d::Identity();
  bool on_turntable = false;  ///< The z axis is a turntable's axis.
  bool has_table = false;
  float camera_distance_m = 0;  ///< From the turntable's axis.
  float heading_rad = 0;  ///< The azimuth from which the scanner's camera looked at the start.
};

struct DisplayModel {
  std::vector<DisplayVertex> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Empty for a cloud.
  std::vector<std::string> lasers;
  DisplayFrame frame;
  ObjectBounds bounds;
  Interval sigma_m;  ///< The ends of the colour scale, as round numbers.
};

/// The scans of a sweep at their calibrated poses, with nothing removed.
class GrowingCloud {
 public:
  /// Appends the profiles, which follow those that were added before.
  void add(const SweepProfiles& profiles);

  /// Vertices are only ever appended, so that a viewer needs to copy only the new ones.
  [[nodiscard]] const DisplayModel& model() const { return model_; }
  [[nodiscard]] std::size_t profiles() const { return profiles_; }

 private:
  DisplayModel model_;
  Eigen::Isometry3d display_from_fixed_ = Eigen::Isometry3d::Identity();
  std::size_t profiles_ = 0;
};

/// `cloud` must have been joined from `profiles`.
DisplayModel display_of(const Cloud& cloud, const SweepProfiles& profiles);
/// `cloud` is the display of the cloud that the mesh was made from.
DisplayModel display_of(const Mesh& mesh, const DisplayModel& cloud);

}  // namespace rangeline::ui
