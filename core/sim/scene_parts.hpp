#pragma once

#include "core/base/angles.hpp"
#include "core/sim/scene.hpp"
#include "core/sim/textures.hpp"

/// The parts that scenes are built from. Positions are in the world, whose z axis points up.
namespace rangeline::sim {

using Vec3d = Eigen::Vector3d;

/// The pose at `centre_m`, turned by `turn_deg` about the z axis.
Eigen::Isometry3d pose_at(const Vec3d& centre_m, double turn_deg = 0);
Motion fixed(const Eigen::Isometry3d& pose);
/// A sine wave between −1 and 1, for moving things to and fro.
double sine_wave(double time_s, double period_s, double phase_rad = 0);

/// add_box(), add_cylinder() and add_ball() add an upright body whose underside is centred on
/// `foot_m`. The reference that they return is valid until the next body is added.
Body& add_box(Scene& scene, const Vec3d& foot_m, const Vec3d& size_m, Texture texture,
              double turn_deg = 0);
Body& add_cylinder(Scene& scene, const Vec3d& foot_m, double diameter_m, double height_m,
                   Texture texture);
Body& add_ball(Scene& scene, const Vec3d& foot_m, double diameter_m, Texture texture);
/// Adds a cylinder whose axis runs from `from_m` to `to_m`.
Body& add_rod(Scene& scene, const Vec3d& from_m, const Vec3d& to_m, double diameter_m,
              Texture texture);

/// Makes a body move. `offset` gives its pose at each time, relative to its present pose and in the
/// body's own axes.
void set_motion(Body& body, std::function<Eigen::Isometry3d(double time_s)> offset);

/// Adds a floor at z = 0, a back wall at x = `depth_m`, two side walls, and skirting boards.
void add_room(Scene& scene, double depth_m, double width_m, Texture floor, const Texture& back,
              const Texture& sides);

/// Places the camera in the world, and records the same mounting in the scene's rig.
void mount_camera(Scene& scene, const Mounting& mounting);

/// Sets up a turntable that turns once in `steps` frames, and records it in the scene's rig.
/// `centre_m` is the middle of its top. The camera must be in place, and look along the world's x
/// axis. No body is added.
void use_turntable(Scene& scene, const Vec3d& centre_m, int steps);
/// Makes a body turn with the table. Its present pose is taken as being in the table's coordinates.
void put_on_table(const Scene& scene, Body& body);

/// The plane of a laser that sits at `offset_m` (x, y in the optical frame) from the camera and is
/// turned inward, so that its sheet crosses the optical axis `crossing_m` ahead.
LaserPlane converging_plane(const Eigen::Vector2d& offset_m, double crossing_m);

}  // namespace rangeline::sim
