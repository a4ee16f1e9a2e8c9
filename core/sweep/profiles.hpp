#pragma once

#include <Eigen/Geometry>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rangeline/sweep.hpp"

/// The measurements from which a sweep is made. They stay in the camera's optical frame, so that
/// the motion can be corrected afterwards.
namespace rangeline {

struct ProfilePoint {
  Eigen::Vector3f position_m;  ///< In the optical frame, so it is also the ray from the camera.
  float sigma_m = 0;           ///< Along that ray.
  std::uint16_t line = 0;      ///< The index of its scan line.
  std::array<std::uint8_t, 3> rgb{};
};

/// The points that one laser gave in one scan, in the order of the scan lines.
struct SweepProfile {
  std::size_t run = 0;
  std::size_t laser = 0;   ///< An index into SweepProfiles::lasers.
  std::int64_t frame = 0;  ///< The sequence number of the scan, which all its lasers share.
  Eigen::Isometry3d fixed_from_optical = Eigen::Isometry3d::Identity();
  Eigen::Vector3d sheet;  ///< The laser's plane in the optical frame, as from sheet_of().
  std::vector<ProfilePoint> points;
};

struct SweepProfiles {
  /// In the order in which they were taken. They never change, so copies of the list share them.
  std::vector<std::shared_ptr<const SweepProfile>> profiles;
  std::vector<std::string> lasers;  ///< As Cloud::lasers.
  /// The first scan's turntable. Poses may still come from elsewhere, and then be any motion.
  std::optional<Turntable> turntable;
};

/// Gives rangeline's own code access to what a Sweep has collected.
struct SweepInternals {
  static const SweepProfiles& profiles(const Sweep& sweep);
};

/// Whether scans that were posed with these two can be joined. Both may also be absent.
bool have_same_axis(const std::optional<Turntable>& a, const std::optional<Turntable>& b);

/// Throws Error if the sweep has scans about another axis than the rig's. Joining can refine only
/// one axis, and would not recognise the other scans as turns of the table.
void require_same_axis(const Sweep& sweep, const Rig& rig);

/// Does the work of Sweep::join().
JoinedSweep join_profiles(const SweepProfiles& profiles, const SweepSettings& settings,
                          const Progress& progress);

/// Returns the transform from the poses' fixed frame to the coordinates of a cloud, for the
/// turntable as it was calibrated. There must be at least one profile.
Eigen::Isometry3d cloud_from_fixed(const SweepProfiles& profiles);

}  // namespace rangeline
