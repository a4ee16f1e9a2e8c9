#pragma once

#include <numbers>

#include "core/sim/paints.hpp"
#include "core/sim/scenes.hpp"

/// What the named scenes are put together from.
namespace rangeline::sim {

using Place = Eigen::Vector3d;

inline constexpr double rad_per_deg = std::numbers::pi / 180;

/// Turned about the vertical.
Eigen::Isometry3d at(const Place& centre_m, double turn_deg = 0);
Motion fixed(const Eigen::Isometry3d& pose);
/// From −1 to 1 and back.
double swing(double time_s, double period_s, double phase_rad = 0);

/// These stand on `foot_m`. The reference holds until the next body is added.
Body& add_box(Scene& scene, const Place& foot_m, const Place& size_m, Paint paint,
              double turn_deg = 0);
Body& add_cylinder(Scene& scene, const Place& foot_m, double diameter_m, double height_m,
                   Paint paint);
Body& add_ball(Scene& scene, const Place& foot_m, double diameter_m, Paint paint);
/// A thin cylinder from one place to another.
Body& add_rod(Scene& scene, const Place& from_m, const Place& to_m, double diameter_m, Paint paint);

/// Moves a body away from where it stands, by the time.
void set_path(Body& body, std::function<Eigen::Isometry3d(double time_s)> offset);

/// A floor at z = 0, a wall `depth_m` ahead and one to each side.
void add_room(Scene& scene, double depth_m, double width_m, Paint floor, const Paint& back,
              const Paint& sides);

/// Puts the camera there, and says so in the rig.
void mount_camera(Scene& scene, const Mounting& mounting);

/// The sheet of a laser that sits at `offset_m` from the camera and is turned inward, so that it
/// crosses the optical axis `crossing_m` ahead.
LaserPlane converging_plane(const Eigen::Vector2d& offset_m, double crossing_m);

}  // namespace rangeline::sim
