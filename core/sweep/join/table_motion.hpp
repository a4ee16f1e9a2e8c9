#pragma once

#include <numbers>
#include <optional>

#include "core/sweep/join/posed_profiles.hpp"

namespace rangeline::joining {

inline constexpr double revolution_rad = 2 * std::numbers::pi;

/// The motion of a turntable, in the optical frame. It poses a profile by its run and its turn.
struct TableMotion {
  Eigen::Vector3d origin_m;  ///< Where the axis meets the table.
  Eigen::Vector3d up;        ///< Along the axis, of unit length.
  /// The table's true turn about `up`, for each radian of PosedProfile::turn_rad.
  double scale = 1;
  std::vector<double> start_rad;  ///< Each run's first angle, counted from the first run's.

  [[nodiscard]] double angle_rad(std::size_t run, double turn_rad) const {
    return start_rad[run] + scale * turn_rad;
  }
  /// Returns the transform to the cloud's coordinates at an angle of 0.
  [[nodiscard]] Eigen::Isometry3d table_from_optical() const;
  /// Returns the same motion, described with the opposite `up`.
  [[nodiscard]] TableMotion upside_down() const;
  /// Returns the motion with all its angles multiplied by a factor.
  [[nodiscard]] TableMotion with_angles_times(double factor) const;
};

/// Returns the angle by which the turntable has turned between two profiles, from -π to π. Returns
/// nothing if their poses differ by any other motion.
std::optional<double> turn_between(const Turntable& turntable, const SweepProfile& from,
                                   const SweepProfile& to);

/// Returns the motion of a calibrated turntable, with a guess at which end of its axis is up.
TableMotion motion_of(const Turntable& turntable);

/// If all the poses are turns of the rig's turntable, this sets each profile's `turn_rad` and
/// returns the motion that gives the same poses.
std::optional<TableMotion> read_table_motion(const SweepProfiles& collected,
                                             PosedProfiles& profiles);

/// Sets each profile's pose and revolution.
void apply_motion(const TableMotion& motion, PosedProfiles& profiles);

/// Returns the greatest angle that one run covers, as the poses gave it.
double widest_turn_rad(const PosedProfiles& profiles);

/// Returns the motion in the form of Rig::motion. `given` is the turntable that it was read from.
Turntable turntable_of(const TableMotion& motion, const Turntable& given);

inline double wrapped_rad(double angle_rad) { return std::remainder(angle_rad, revolution_rad); }

/// Turns a vector about the z axis.
inline Eigen::Vector3d turned(const Eigen::Vector3d& vector, double angle_rad) {
  const double cos = std::cos(angle_rad);
  const double sin = std::sin(angle_rad);
  return {cos * vector.x() - sin * vector.y(), sin * vector.x() + cos * vector.y(), vector.z()};
}

}  // namespace rangeline::joining
