#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/sweep/profiles.hpp"

namespace rangeline::joining {

/// A profile while it is being joined: the points that are still kept, and its present pose.
struct PosedProfile {
  std::size_t run = 0;
  std::size_t laser = 0;
  std::int64_t frame = 0;
  Eigen::Vector3f sheet_normal;            ///< In the optical frame.
  std::span<const ProfilePoint> measured;  ///< All its points, including those that were removed.
  std::vector<ProfilePoint> points;
  Eigen::Isometry3d cloud_from_optical = Eigen::Isometry3d::Identity();
  /// With a turntable, its turn since the start of the run, as the poses gave it.
  double turn_rad = 0;
  std::size_t revolution = 0;  ///< Within its run. Without a turntable, this counts the strokes.
};

using PosedProfiles = std::vector<PosedProfile>;

/// Copies the profiles, and poses them in the fixed frame.
PosedProfiles posed_as_given(const SweepProfiles& collected);

std::size_t count_points(const PosedProfiles& profiles);

/// Removes the points for which `unwanted(profile's index, point's index)` holds, and returns their
/// number.
std::size_t remove_points(PosedProfiles& profiles,
                          const std::function<bool(std::size_t, std::size_t)>& unwanted);

/// Groups the profiles' indices into passes. A pass is what one laser saw in one revolution of one
/// run. The passes are sorted by run, then by revolution, and none is empty.
std::vector<std::vector<std::size_t>> passes_of(const PosedProfiles& profiles);

/// How densely and how precisely a sweep has sampled its object. The lengths are medians.
struct Sampling {
  double along_m = 0;   ///< Between the neighbouring points of a profile.
  double across_m = 0;  ///< Between consecutive profiles.
  /// The scatter of the points about their profile. Unlike their sigmas, it does not include the
  /// calibration's errors.
  double noise_m = 0;
  double points_per_pass = 0;

  /// Returns the size of the voxels that reduce a pass to about this many samples. They are never
  /// so small that a few of them would not determine a normal.
  [[nodiscard]] float voxel_m(double samples_per_pass) const;
};

Sampling measure_sampling(const PosedProfiles& profiles);

/// For a sweep without a turntable: starts a new stroke wherever the poses jump.
void number_strokes(PosedProfiles& profiles);

/// Returns the direction from a point to its laser, given the direction to the camera. A rig does
/// not say where in its sheet a laser is, so it is taken to be at the point nearest to the camera.
inline Eigen::Vector3f towards_laser(const Eigen::Vector3f& towards_camera,
                                     const Eigen::Vector3f& sheet_normal) {
  return (towards_camera - towards_camera.dot(sheet_normal) * sheet_normal).normalized();
}

}  // namespace rangeline::joining
