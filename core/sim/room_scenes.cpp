// The scenes in rooms, as a robot's camera sees them from just above the floor.

#include <cmath>

#include "core/sim/scene_builders.hpp"
#include "core/sim/scene_parts.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::sim {
namespace {

constexpr Mounting robot_mounting{.height_m = 0.22};

Texture oak() { return planks({0.46F, 0.3F, 0.16F}, 0.11F); }
Texture plaster(const Rgb& colour) { return mottled(colour, 0.25F, 0.03F); }
Texture cardboard() { return mottled({0.55F, 0.38F, 0.2F}, 0.02F, 0.05F); }

void add_bookcase(Scene& scene, const Vec3d& foot_m, Random& rng) {
  constexpr double shelf_m = 0.36;
  constexpr double width_m = 0.95;
  const Texture wood = mottled({0.62F, 0.48F, 0.3F}, 0.05F, 0.06F);
  for (int shelf = 0; shelf < 4; ++shelf) {
    const Vec3d base = foot_m + Vec3d(0, 0, 0.04 + shelf * shelf_m);
    add_box(scene, base, {0.3, width_m, 0.03}, wood);
    if (shelf == 3) break;
    add_box(scene, base + Vec3d(0, 0, 0.03), {0.22, width_m, shelf_m - 0.03},
            books(0.33F, rng.bits()));
  }
  for (const double side : {-0.5, 0.5}) {
    add_box(scene, foot_m + Vec3d(0, side * width_m, 0), {0.31, 0.035, 3 * shelf_m + 0.075}, wood);
  }
}

void add_sofa(Scene& scene, const Vec3d& foot_m) {
  const Texture cloth = mottled({0.36F, 0.4F, 0.45F}, 0.012F, 0.07F);
  add_box(scene, foot_m + Vec3d(0, 0, 0.1), {0.7, 1.2, 0.17}, cloth);
  for (const double side : {-1, 1}) {
    add_box(scene, foot_m + Vec3d(-0.02, side * 0.3, 0.275), {0.72, 0.585, 0.15}, cloth);
    add_box(scene, foot_m + Vec3d(0.25, side * 0.3, 0.4), {0.2, 0.585, 0.5}, cloth);
    add_box(scene, foot_m + Vec3d(0, side * 0.68, 0.1), {0.78, 0.15, 0.48}, cloth);
    for (const double end : {-0.32, 0.32}) {
      add_cylinder(scene, foot_m + Vec3d(end, side * 0.68, 0), 0.05, 0.1, oak());
    }
  }
  add_box(scene, foot_m + Vec3d(-0.1, 0.33, 0.425), {0.1, 0.34, 0.32},
          mottled({0.75F, 0.5F, 0.08F}, 0.01F, 0.06F), 14);
}

void add_plant(Scene& scene, const Vec3d& foot_m, Random& rng) {
  add_cylinder(scene, foot_m, 0.28, 0.38, plain({0.78F, 0.77F, 0.72F})).specular = 0.15F;
  add_cylinder(scene, foot_m, 0.025, 0.8, plain({0.16F, 0.1F, 0.05F}));
  for (int tuft = 0; tuft < 9; ++tuft) {
    const double around_rad = 2.4 * tuft + rng.plus_minus(0.3);
    const double out_m = 0.12 - 0.011 * tuft;
    const Vec3d offset{out_m * std::cos(around_rad), out_m * std::sin(around_rad),
                       0.56 + 0.032 * tuft};
    add_ball(scene, foot_m + offset, rng.uniform(0.19, 0.24),
             mottled({0.1F, 0.3F, 0.08F}, 0.012F, 0.45F));
  }
}

void add_lamp(Scene& scene, const Vec3d& foot_m, double height_m) {
  const Texture metal = plain({0.1F, 0.1F, 0.1F});
  add_cylinder(scene, foot_m, 0.22, 0.02, metal);
  add_cylinder(scene, foot_m, 0.022, height_m, metal);
  const Texture shade = [](float, float v_m) -> Rgb {
    return Rgb(0.9F, 0.72F, 0.42F) * (1 - 30 * v_m * v_m);
  };
  add_cylinder(scene, foot_m + Vec3d(0, 0, height_m), 0.28, 0.24, shade).emission = 1.7F;
}

void add_sagging_cable(Scene& scene, const Vec3d& from_m, const Vec3d& to_m, double sag_m) {
  constexpr int pieces = 14;
  const auto place = [&](int piece) -> Vec3d {
    const double share = static_cast<double>(piece) / pieces;
    return from_m + share * (to_m - from_m) - Vec3d(0, 0, 4 * sag_m * share * (1 - share));
  };
  for (int piece = 0; piece < pieces; ++piece) {
    add_rod(scene, place(piece), place(piece + 1), 0.008, plain({0.75F, 0.03F, 0.03F}));
  }
}

/// The plane of a laser that is `height_m` above the robot's origin, and whose sheet meets the
/// floor `floor_m` ahead. The camera must have been mounted.
LaserPlane plane_on_robot(const Scene& scene, double height_m, double floor_m) {
  const Vec3d up = Vec3d(height_m / floor_m, 0, 1).normalized();
  const double above_lens_m =
      up.dot(Vec3d(0, 0, height_m) - scene.world_from_optical.translation());
  const Vec3d normal =
      std::copysign(1.0, above_lens_m) * (scene.world_from_optical.linear().transpose() * up);
  return {{normal.x(), normal.y(), normal.z()}, std::abs(above_lens_m)};
}

}  // namespace

void build_room(Scene& scene, Random& rng) {
  constexpr double period_s = 10;
  scene.duration_s = period_s;
  scene.lasers[0].power = 10;
  mount_camera(scene, robot_mounting);
  add_room(scene, 3.2, 4, oak(), plaster({0.42F, 0.55F, 0.56F}), plaster({0.76F, 0.74F, 0.68F}));
  add_bookcase(scene, {3.03, 1.3, 0}, rng);
  add_sofa(scene, {2.78, -0.85, 0});
  add_plant(scene, {2.75, 0.42 + rng.plus_minus(0.04), 0}, rng);
  add_lamp(scene, {2.95, -1.8, 0}, 1.02);
  add_box(scene, {3.2, -0.75, 0.98}, {0.04, 0.84, 0.44},
          framed(landscape(0.38F, {0.25F, 0.45F, 0.75F}, {0.06F, 0.17F, 0.16F}), 0.78F, 0.38F,
                 {0.85F, 0.84F, 0.8F}));
  add_box(scene, {1.3 + rng.plus_minus(0.05), 0.82, 0}, {0.3, 0.34, 0.4},
          framed(plain({0.8F, 0.78F, 0.72F}), 0.12F, 0.07F, {0.55F, 0.38F, 0.2F}),
          rng.uniform(-25, -15));

  Body& ball = add_ball(scene, {1.95, 0.1, 0}, 0.44,
                        checks({0.8F, 0.78F, 0.72F}, {0.3F, 0.48F, 0.7F}, 0.2304F, 0));
  ball.specular = 0.2F;
  set_motion(ball, [](double time_s) {
    const double rolled_m = 0.5 * sine_wave(time_s, period_s);
    return pose_at({0, rolled_m, 0}) * Eigen::AngleAxisd(-rolled_m / 0.22, Vec3d::UnitX()) *
           Eigen::AngleAxisd(0.9, Vec3d::UnitY());
  });
  Body& drum = add_cylinder(scene, {1.4, -0.58, 0}, 0.13, 0.4,
                            checks({0.8F, 0.8F, 0.76F}, {0.78F, 0.55F, 0.1F}, 0, 0.0667F));
  drum.specular = 0.3F;
  set_motion(drum, [](double time_s) {
    return pose_at(
        {0.3 * sine_wave(time_s, period_s, -0.9), -0.07 * sine_wave(time_s, period_s / 2), 0});
  });
}

void build_clutter(Scene& scene, Random& rng) {
  scene.duration_s = 4;
  scene.lighting.warmth = 0.35;
  mount_camera(scene, robot_mounting);
  const Rgb red(0.7F, 0.05F, 0.04F);
  const Rgb white(0.8F, 0.78F, 0.74F);
  add_room(scene, 2.3, 3.4, oak(), checks({0.72F, 0.66F, 0.55F}, {0.6F, 0.3F, 0.25F}, 0.07F, 0),
           plaster(white));
  add_bookcase(scene, {2.13, 1.1, 0}, rng);
  add_lamp(scene, {2, -1.2 + rng.plus_minus(0.1), 0}, 0.6);
  // A poster with thin red lines that are parallel to the stripe.
  add_box(scene, {2.3, -0.45, rng.uniform(0.5, 0.6)}, {0.01, 0.6, 0.4},
          [=](float, float v_m) { return std::fmod(v_m + 1, 0.08F) < 0.009F ? red : white; });
  add_sagging_cable(scene, {1.9, 0.6, rng.uniform(0.6, 0.8)}, {1.9, -1.1, rng.uniform(0.5, 0.7)},
                    0.17);

  const std::vector<Texture> textures{plain(red),
                                      checks(white, {0.08F, 0.08F, 0.08F}, 0.03F, 0.03F),
                                      cardboard(),
                                      patchwork(0.035F, rng.bits()),
                                      checks(white, red, 0, 0.012F),
                                      plain({0.8F, 0.25F, 0.04F})};
  const std::size_t first = rng.bits() % textures.size();
  for (std::size_t i = 0; i < textures.size(); ++i) {
    const double ahead_m = rng.uniform(0.9, 1.7);
    const Vec3d foot_m(ahead_m, ahead_m * (0.58 - 0.235 * static_cast<double>(i)), 0);
    const double side_m = ahead_m * rng.uniform(0.11, 0.15);
    const double height_m = rng.uniform(0.36, 0.45);
    const Texture& texture = textures[(first + i) % textures.size()];
    if (i % 3 == 1) {
      add_cylinder(scene, foot_m, side_m, height_m, texture).specular = 0.6F;
    } else {
      add_box(scene, foot_m, {side_m, side_m, height_m}, texture, rng.plus_minus(30));
    }
    if (i != 3) continue;
    const Vec3d top_m = foot_m + Vec3d(-side_m / 3, 0, height_m);
    add_ball(scene, top_m, 0.009, plain({1, 0.04F, 0.03F})).emission = 5;  // An LED.
  }
  Body& ball = add_ball(scene, {0.8, 0, 0}, 0.12, plain(red));
  ball.specular = 0.8F;
  set_motion(ball, [](double time_s) { return pose_at({0, 0.3 * sine_wave(time_s, 4), 0}); });
}

void build_poles(Scene& scene, Random& rng) {
  scene.duration_s = 4;
  mount_camera(scene, robot_mounting);
  add_room(scene, 2.8, 4.4, tiles({0.42F, 0.42F, 0.4F}, 0.3F), plaster({0.7F, 0.68F, 0.6F}),
           plaster({0.6F, 0.66F, 0.7F}));
  constexpr int poles = 15;
  for (int i = 0; i < poles; ++i) {
    const double ahead_m = rng.uniform(0.7, 1.9);
    const double bearing = 1.3 * ((i + 0.5 + rng.plus_minus(0.25)) / poles - 0.5);
    const Rgb colour = 0.3F + 0.4F * pure_hue(rng.uniform(0, 360));
    Body& pole = add_cylinder(scene, {ahead_m, ahead_m * bearing, 0},
                              ahead_m * rng.uniform(0.007, 0.024), 1.6, plain(colour));
    if (i == poles / 2) {
      set_motion(pole, [](double time_s) { return pose_at({0, 0.2 * sine_wave(time_s, 4), 0}); });
    }
  }
}

void build_floor(Scene& scene, Random& rng) {
  scene.duration_s = 6;
  mount_camera(scene, {.height_m = 0.4, .pitch_deg = 20});
  scene.rig.laser_plane = converging_plane({0, 0.2}, 1.35);
  // The laser is strong because it meets the floor at a glancing angle.
  scene.lasers[0].power = 14;
  add_room(scene, 2.9, 4, tiles({0.5F, 0.5F, 0.47F}, 0.3F), plaster({0.7F, 0.68F, 0.6F}),
           plaster({0.6F, 0.66F, 0.7F}));
  add_box(scene, {0.8 + rng.plus_minus(0.05), 0.34, 0}, {0.16, 0.2, 0.14}, cardboard(),
          rng.plus_minus(20));
  add_cylinder(scene, {0.8 + rng.plus_minus(0.05), -0.36, 0}, 0.09, 0.16,
               plain({0.3F, 0.5F, 0.7F}));
  Body& block = add_box(scene, {1.15, -0.02, 0}, {0.12, 0.16, 0.12}, plain({0.7F, 0.6F, 0.15F}));
  set_motion(block, [](double time_s) {
    return pose_at({0.35 * sine_wave(time_s, 6, -0.8), 0, 0});
  });
}

void build_stairs(Scene& scene, Random& rng) {
  scene.duration_s = 6;
  mount_camera(scene, {.height_m = 0.4, .pitch_deg = 20});
  scene.rig.laser_plane = converging_plane({0, 0.2}, 1.35);
  // The laser is strong enough to show at the foot of the stairs.
  scene.lasers[0].power = 30;
  const Texture floor = tiles({0.5F, 0.5F, 0.47F}, 0.3F);
  // On the left the landing continues. On the right it ends, and two steps lead down.
  add_box(scene, {1, 1.1, -0.4}, {4, 2, 0.4}, floor);
  const double edge_m = 0.8 + rng.plus_minus(0.03);
  add_box(scene, {edge_m - 1, -0.9, -0.4}, {2, 2, 0.4}, floor);
  add_box(scene, {edge_m, -0.9, -0.4}, {0.56, 2, 0.24}, oak());
  add_box(scene, {2, -0.9, -0.72}, {4, 2, 0.4}, oak());
  add_box(scene, {2.4, 0, -0.4}, {0.4, 8, 4}, plaster({0.7F, 0.68F, 0.6F}));
  scene.camera_motion = [](double time_s) {
    return pose_at({-0.15 + 0.15 * sine_wave(time_s, 6, 1.5708), 0, 0});
  };
}

void build_two_lasers(Scene& scene, Random& rng) {
  build_room(scene, rng);
  use_lasers(scene, {laser_at("upper", {0, -0.1}), laser_at("lower", {0, 0.1})});
}

void build_two_colours(Scene& scene, Random& rng) {
  constexpr double crossing_m = 2;
  build_room(scene, rng);
  use_lasers(scene, {laser_at("upper", {0, -0.1}, crossing_m, "red"),
                     laser_at("lower", {0, 0.1}, crossing_m, "green")});
}

void build_floor_and_level(Scene& scene, Random& rng) {
  constexpr double period_s = 6;
  constexpr double travel_m = 0.8;
  scene.duration_s = period_s;
  scene.lasers[0].power = 9;
  mount_camera(scene, {.height_m = 0.3, .pitch_deg = 15});
  use_lasers(scene, {{"floor", plane_on_robot(scene, 0.45, 0.9), {{"laser", "red"}}},
                     {"level", plane_on_robot(scene, 0.15, parallel_sheet), {{"laser", "green"}}}});
  add_room(scene, 2.9, 4, tiles({0.5F, 0.5F, 0.47F}, 0.3F), plaster({0.7F, 0.68F, 0.6F}),
           plaster({0.6F, 0.66F, 0.7F}));
  // The low obstacle lies in the robot's path, from x = 1.15 m to 1.25 m. The level sheet passes
  // over it, and the other sheet meets it only while it is between 0.9 m and 0.68 m ahead.
  add_box(scene, {1.2, 0, 0}, {0.1, 0.24, 0.06}, plain({0.65F, 0.6F, 0.45F}));
  add_box(scene, {2.1 + rng.plus_minus(0.05), 0.6, 0}, {0.3, 0.34, 0.4}, cardboard(),
          rng.plus_minus(20));
  add_cylinder(scene, {2 + rng.plus_minus(0.05), -0.5, 0}, 0.2, 0.45, plain({0.3F, 0.5F, 0.7F}));
  // The robot drives straight ahead from the world's origin, and then backs up to it.
  scene.camera_motion = [](double time_s) {
    return pose_at({travel_m / 2 * (1 + sine_wave(time_s, period_s, -std::numbers::pi / 2)), 0, 0});
  };
}

}  // namespace rangeline::sim
