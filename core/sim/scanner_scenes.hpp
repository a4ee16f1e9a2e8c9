#pragma once

#include "core/sim/scenes.hpp"

/// The truth of the scenes of 3D scanners, and ways to vary them.
///
/// A scene's true turntable is `scene.rig.motion.turntable`, and an arm's true mounting is
/// `scene.rig.mounting`. A stripe's true points need no rendering:
///
///     const Simulator simulator(make_scene("scanner", scanner_size));
///     const Eigen::Isometry3d table_from_optical = to_isometry(simulator.pose(frame));
///     for (const TruePoint& point : simulator.truth(frame, laser).points)
///       scanner_part_distance_m(table_from_optical * point.position_m);  // 0 on the part
namespace rangeline::sim {

/// The usual frame size of these scenes.
inline constexpr Size scanner_size{640, 480};

/// The board of "turntable-board", which lies on the table, and that of "arm-board".
inline constexpr Board turntable_board{.square_m = 0.013, .margin_m = 0.008};
inline constexpr Board arm_board{.square_m = 0.005, .margin_m = 0.005};

/// The signed distance to the surface of the part in "scanner" and "arm", which is negative inside.
/// The point is in the table's coordinates as rangeline/sweep.hpp defines them, or in the fixed
/// frame of the arm's poses. The part stands on z = 0. The distance is exact, except that inside
/// the part and near a concave edge, its size may be up to 30% too small.
double scanner_part_distance_m(const Eigen::Vector3d& point_m);
double scanner_part_volume_m3();

/// The scanner with a board that leans by `lean_deg` from the table: 0 is flat and 90 upright. The
/// lower edge of its paper rests on the table, and at frame 0 it faces the camera. The lasers are
/// on.
Scene turntable_board_scene(const Board& board, double lean_deg, Size size = scanner_size);

/// Makes a scene's turntable start `angle_deg` further on. Throws Error if it has none.
void start_table_at(Scene& scene, double angle_deg);

/// Whether the scene's lasers take turns unless they are told otherwise. They do if the scene needs
/// that, and more than one of them is on.
bool needs_turns(const Scene& scene);

/// Makes each frame's state of the scene last for `frames` frames, as on a scanner that stands
/// still while its lasers take turns. The rig's turn for each frame is divided to match.
void hold_each_step(Scene& scene, int frames);

}  // namespace rangeline::sim
