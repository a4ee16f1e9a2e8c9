#pragma once

#include <numbers>

#include "core/sim/random.hpp"
#include "core/sim/scene.hpp"

/// Surfaces. Colours are albedos in linear light.
/// What the named scenes are put together from.
namespace rangeline::sim {

/// The most saturated colour of a hue, with its largest channel at 1.
Rgb pure_hue(double hue_deg);

Paint plain(const Rgb& colour);
/// Cloudy, like plaster, card or cloth. `depth` is the share by which it varies.
Paint mottled(const Rgb& colour, float grain_m, float depth);
/// Boards that run along u.
Paint planks(const Rgb& colour, float width_m);
/// Bands of the given widths along u and v; a width of 0 means none that way.
Paint checks(const Rgb& first, const Rgb& second, float along_u_m, float along_v_m);
/// Square tiles with dark joints.
Paint tiles(const Rgb& colour, float side_m);
/// Square patches of any colour.
Paint patchwork(float side_m, std::uint64_t seed);
/// A row of spines on a shelf.
Paint books(float height_m, std::uint64_t seed);
/// Hills under a sky.
Paint landscape(float height_m, const Rgb& sky, const Rgb& hills);
/// `inner` within a centred rectangle, and a colour around it.
Paint framed(Paint inner, float width_m, float height_m, const Rgb& frame);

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

/// Each of these fills an empty scene that has the demo rig, and may change that rig.
void build_room(Scene& scene, Dice& dice);
void build_clutter(Scene& scene, Dice& dice);
void build_poles(Scene& scene, Dice& dice);
void build_floor(Scene& scene, Dice& dice);
void build_stairs(Scene& scene, Dice& dice);

void build_steps(Scene& scene, Dice& dice);
void build_blocks(Scene& scene, Dice& dice);
void build_parts(Scene& scene, Dice& dice);
void build_turntable(Scene& scene, Dice& dice);
void build_full_frame(Scene& scene, Dice& dice);
void build_full_frame_rows(Scene& scene, Dice& dice);
void build_full_frame_clutter(Scene& scene, Dice& dice);

void build_practice_wall(Scene& scene, Dice& dice);

}  // namespace rangeline::sim
