// The scenes on a workbench, at close range, and the "full-frame" scenes that the benchmark uses.

#include <cmath>

#include "core/rig/geometry.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sim/scene_builders.hpp"
#include "core/sim/scene_parts.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::sim {
namespace {

/// Sets up a laser 10 cm to the right of the camera. Its stripe is vertical, and its sheet crosses
/// the optical axis at 30 cm.
void use_bench_rig(Scene& scene) {
  scene.rig.laser_plane = converging_plane({0.1, 0}, 0.3);
  scene.lighting.lamp_m = {-0.6, 0.6, 1.3};
  scene.lasers[0] = {.power = 0.9, .width_m = 0.0008};
}

/// The x and y of the ray (x, y, 1) through the picture's bottom right corner.
Eigen::Vector2d corner_ray(const Rig& rig) {
  return unproject(*rig.lens, {rig.image_size->width, rig.image_size->height}).value().head<2>();
}

/// Places the laser in the direction `towards` from the camera, and turns it so that the vanishing
/// line of its plane lies just outside the picture. Every pixel then has a range, so the detector
/// must search the whole frame. On a wall at `wall_m`, the stripe is near the middle of the
/// picture.
void give_every_pixel_a_range(Scene& scene, const Eigen::Vector2d& towards, double wall_m) {
  const double edge = std::abs(corner_ray(scene.rig).dot(towards));
  const double horizon = 1.08 * edge;
  const double baseline_m = wall_m * (horizon + 0.2 * edge);
  scene.rig.laser_plane = converging_plane(baseline_m * towards, baseline_m / horizon);
}

/// Builds three blocks in front of a wall, seen by a rig on which every pixel has a range. The
/// middle block moves.
void build_full_frame_blocks(Scene& scene, Random& rng, const Eigen::Vector2d& towards) {
  constexpr double wall_m = 1.3;
  const Eigen::Vector2d corner = corner_ray(scene.rig);
  const double edge = std::abs(corner.dot(towards));
  give_every_pixel_a_range(scene, towards, wall_m);
  scene.lasers[0].power = 9;
  scene.lighting.lamp_m = {-0.3, 0.5, 1};
  scene.duration_s = 2;

  add_block(scene, {0, 0, wall_m + 0.2}, {12, 12, 0.4}).texture =
      mottled({0.6F, 0.6F, 0.55F}, 0.05F, 0.15F);
  const Eigen::Vector2d along(std::abs(towards.y()), std::abs(towards.x()));
  const double reach_m = wall_m * corner.dot(along);
  for (int i = -1; i <= 1; ++i) {
    const double depth_m = rng.uniform(0.05, 0.12);
    const Eigen::Vector2d middle_m = along * reach_m * 0.6 * i;
    const Eigen::Vector2d sides_m = along * reach_m * 0.3 + towards.cwiseAbs() * 2.2 * edge;
    Body& block = add_block(scene, {middle_m.x(), middle_m.y(), wall_m - depth_m / 2},
                            {sides_m.x(), sides_m.y(), depth_m});
    block.texture = mottled(0.35F + 0.35F * pure_hue(130 + 90 * i), 0.03F, 0.15F);
    if (i != 0) continue;
    set_motion(block, [](double time_s) { return pose_at({0, 0, 0.02 * sine_wave(time_s, 2)}); });
  }
}

}  // namespace

void build_steps(Scene& scene, Random& /*rng*/) {
  constexpr double bench_m = 0.3;
  use_bench_rig(scene);
  scene.duration_s = 4;
  mount_camera(scene, {.height_m = bench_m, .pitch_deg = 90});
  // The bench is off centre, or else a joint between its tiles would run along the stripe and hide
  // half of it.
  add_box(scene, {0, 0.025, -0.2}, {4, 4, 0.2}, tiles({0.2F, 0.36F, 0.32F}, 0.05F));
  constexpr std::array heights_m{0.002, 0.005, 0.01, 0.02};
  for (double x_m = 0.075; const double height_m : heights_m) {
    Body& step = add_box(scene, {x_m, 0, 0}, {0.032, 0.05, height_m},
                         mottled({0.6F, 0.6F, 0.62F}, 0.002F, 0.05F));
    // The 10 mm step slides in and out of the stripe.
    if (height_m == 0.01)
      set_motion(step, [](double time_s) { return pose_at({0, 0.035 * sine_wave(time_s, 4), 0}); });
    x_m -= 0.05;
  }
}

void build_blocks(Scene& scene, Random& /*rng*/) {
  use_bench_rig(scene);
  mount_camera(scene, {.height_m = 0.3, .pitch_deg = 90});
  scene.pose_period_s = practice_period_s;
  scene.duration_s = practice_period_s * practice_heights_m.size();
  add_box(scene, {0, 0, -0.2}, {4, 4, 0.2}, mottled({0.3F, 0.36F, 0.34F}, 0.004F, 0.05F));
  for (const double height_m : practice_heights_m) {
    Body& block = add_box(scene, {0, 0, 0}, {0.035, 0.06, height_m},
                          mottled({0.6F, 0.6F, 0.62F}, 0.002F, 0.05F));
    // A block waits inside the bench until it is its turn.
    set_motion(block, [=](double time_s) {
      return pose_at({0, 0, practice_height_m(time_s) == height_m ? 0 : -0.1});
    });
  }
}

void build_parts(Scene& scene, Random& rng) {
  use_bench_rig(scene);
  scene.rig.laser_plane = converging_plane({0, -0.1}, 0.3);
  mount_camera(scene, {.height_m = 0.3, .pitch_deg = 90});
  add_box(scene, {0, 0, -0.2}, {4, 4, 0.2}, mottled({0.3F, 0.36F, 0.34F}, 0.004F, 0.05F));
  const Texture metal = mottled({0.6F, 0.6F, 0.62F}, 0.002F, 0.05F);
  // The parts are laid out in millimetres, from left to right in the picture.
  const auto add_bar = [&](double from, double to, double height) -> Body& {
    return add_box(scene, {0, -(from + to) / 2000, 0}, {0.06, (to - from) / 1000, height / 1000},
                   metal);
  };

  const double block = -135 + rng.plus_minus(1);
  add_bar(block - 15, block + 15, 10);

  const double slot = -70 + rng.plus_minus(1);
  add_bar(slot - 22, slot - 6, 8);
  add_bar(slot - 6, slot + 6, 3);
  add_bar(slot + 6, slot + 22, 8);

  const double vee = 10 + rng.plus_minus(1);
  constexpr double flank_rad = 30 * rad_per_deg;
  const double depth = 24 * std::tan(flank_rad);
  for (const double side : {-1, 1}) {
    add_bar(vee + 31 * side - 7, vee + 31 * side + 7, 16);
    add_bar(0, 24 / std::cos(flank_rad), 1).pose = fixed(
        pose_at({0, -(vee + 12 * side) / 1000, (16 - depth / 2) / 1000}) *
        Eigen::AngleAxisd(-side * flank_rad, Vec3d::UnitX()) * Eigen::Translation3d(0, 0, -0.0005));
  }

  const double rod_m = -(95 + rng.plus_minus(1)) / 1000;
  add_rod(scene, {-0.03, rod_m, 0.015}, {0.03, rod_m, 0.015}, 0.03, metal);

  // The rig comes with tools that measure these parts.
  for (const auto& [name, text, limit] :
       {std::array{"block", "step:-185mm:-160mm:-147mm:-123mm:-114mm:-96mm", "9.9mm:10.1mm"},
        {"top", "height:-147mm:-123mm", ""},
        {"wide", "width:-162mm:-108mm", "29.7mm:30.3mm"},
        {"slot", "width:-88mm:-52mm", ""},
        {"vee", "angle:-11mm:7mm:13mm:31mm", "119:121"},
        {"deep", "groove:-25mm:45mm", ""},
        {"rod", "radius:81mm:105mm", "14.7mm:15.3mm"},
        {"bed", "flatness:125mm:190mm", ""}}) {
    Tool& tool = scene.rig.measuring.tools.emplace_back(parse_tool(name, text));
    if (*limit != 0) set_limit(tool, limit);
  }
}

void build_turntable(Scene& scene, Random& /*rng*/) {
  constexpr int steps = 180;
  use_bench_rig(scene);
  scene.rig.settings.range_m = Interval{0.2, 0.4};
  scene.world_from_optical = robot_from_optical({.height_m = 0.07});
  use_turntable(scene, {0.3, 0, 0.015}, steps);
  add_room(scene, 1.2, 2.4, planks({0.46F, 0.3F, 0.16F}, 0.11F), plain({0.2F, 0.22F, 0.25F}),
           plain({0.3F, 0.32F, 0.35F}));
  add_cylinder(scene, {0.3, 0, 0}, 0.16, 0.015, plain(Rgb::Constant(0.2F)));
  put_on_table(scene, add_box(scene, Vec3d::Zero(), {0.07, 0.07, 0.06},
                              checks({0.75F, 0.72F, 0.65F}, {0.3F, 0.45F, 0.7F}, 0.0175F, 0.015F)));
  // A level camera cannot see a flat top, so a dome covers the cube, and a ball the dome's crown.
  // Both are plain and on the axis, so they need not turn.
  add_ball(scene, {0.3, 0, 0.0405}, 0.069, plain({0.35F, 0.58F, 0.5F}));
  add_ball(scene, {0.3, 0, 0.104}, 0.036, plain({0.75F, 0.55F, 0.15F}));
}

void build_crossed(Scene& scene, Random& /*rng*/) {
  constexpr double crossing_m = 0.3;
  use_bench_rig(scene);
  scene.lasers[0].power = 1.2;
  use_lasers(scene, {laser_at("left", {-0.125, 0}, crossing_m),
                     laser_at("right", {0.125, 0}, crossing_m)});
  scene.duration_s = 2;
  scene.world_from_optical = robot_from_optical({.height_m = 0.12});
  add_room(scene, 0.6, 1.6, planks({0.46F, 0.3F, 0.16F}, 0.11F),
           mottled({0.5F, 0.52F, 0.55F}, 0.05F, 0.08F), plain({0.3F, 0.32F, 0.35F}));
  // The front of the ball is nearer than the line where the sheets cross, and its top and its
  // pedestal are farther. The stripes therefore change sides twice.
  add_cylinder(scene, {0.35, 0, 0}, 0.07, 0.08, plain({0.5F, 0.55F, 0.65F}));
  add_ball(scene, {0.34, 0, 0.06}, 0.12, mottled({0.7F, 0.66F, 0.55F}, 0.01F, 0.08F));
}

void build_full_frame(Scene& scene, Random& rng) { build_full_frame_blocks(scene, rng, {0, -1}); }

void build_full_frame_rows(Scene& scene, Random& rng) {
  build_full_frame_blocks(scene, rng, {1, 0});
}

void build_full_frame_clutter(Scene& scene, Random& rng) {
  build_clutter(scene, rng);
  give_every_pixel_a_range(scene, {0, -1}, 0.9);
}

void build_full_frame_two_lasers(Scene& scene, Random& rng) {
  build_full_frame(scene, rng);
  // The sheets are parallel to the optical axis, so each laser can appear anywhere in its half of
  // the picture.
  use_lasers(scene, {laser_at("upper", {0, -0.2}), laser_at("lower", {0, 0.2})});
}

void build_full_frame_two_colours(Scene& scene, Random& rng) {
  build_full_frame(scene, rng);
  const LaserPlane upper = *scene.rig.laser_plane;
  LaserPlane lower = upper;
  lower.normal[1] = -lower.normal[1];
  use_lasers(scene, {{"upper", upper, {{"laser", "red"}}}, {"lower", lower, {{"laser", "green"}}}});
}

}  // namespace rangeline::sim
