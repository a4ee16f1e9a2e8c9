#include "core/sim/scene_parts.hpp"

#include <cmath>

#include "core/rig/geometry.hpp"

namespace rangeline::sim {

Eigen::Isometry3d pose_at(const Vec3d& centre_m, double turn_deg) {
  return Eigen::Translation3d(centre_m) * Eigen::AngleAxisd(turn_deg * rad_per_deg, Vec3d::UnitZ());
}

Motion fixed(const Eigen::Isometry3d& pose) {
  return [=](double) { return pose; };
}

double sine_wave(double time_s, double period_s, double phase_rad) {
  return std::sin(2 * std::numbers::pi * time_s / period_s + phase_rad);
}

Body& add_box(Scene& scene, const Vec3d& foot_m, const Vec3d& size_m, Texture texture,
              double turn_deg) {
  const Vec3d centre_m = foot_m + Vec3d(0, 0, size_m.z() / 2);
  return scene.bodies.emplace_back(
      Body{Primitive::box, size_m, fixed(pose_at(centre_m, turn_deg)), std::move(texture)});
}

Body& add_cylinder(Scene& scene, const Vec3d& foot_m, double diameter_m, double height_m,
                   Texture texture) {
  Body& body = add_box(scene, foot_m, {diameter_m, diameter_m, height_m}, std::move(texture));
  body.primitive = Primitive::cylinder;
  return body;
}

Body& add_ball(Scene& scene, const Vec3d& foot_m, double diameter_m, Texture texture) {
  Body& body = add_box(scene, foot_m, Vec3d::Constant(diameter_m), std::move(texture));
  body.primitive = Primitive::ball;
  return body;
}

Body& add_rod(Scene& scene, const Vec3d& from_m, const Vec3d& to_m, double diameter_m,
              Texture texture) {
  const Vec3d along = to_m - from_m;
  Body& body = add_cylinder(scene, from_m, diameter_m, along.norm(), std::move(texture));
  const Eigen::AngleAxisd lean(std::acos(along.normalized().z()), Vec3d::UnitY());
  body.pose =
      fixed(pose_at(from_m + along / 2, std::atan2(along.y(), along.x()) / rad_per_deg) * lean);
  return body;
}

void set_motion(Body& body, std::function<Eigen::Isometry3d(double time_s)> offset) {
  body.pose = [home = body.pose(0), offset = std::move(offset)](double time_s) {
    return home * offset(time_s);
  };
}

void add_room(Scene& scene, double depth_m, double width_m, Texture floor, const Texture& back,
              const Texture& sides) {
  constexpr double thick_m = 0.4;
  constexpr double high_m = 8;
  add_box(scene, {depth_m / 2, 0, -thick_m}, {depth_m + 2, width_m + 1, thick_m}, std::move(floor));
  add_box(scene, {depth_m + thick_m / 2, 0, 0}, {thick_m, width_m + 1, high_m}, back);
  const Texture skirting = plain({0.8F, 0.8F, 0.78F});
  add_box(scene, {depth_m, 0, 0}, {0.03, width_m, 0.08}, skirting);
  for (const double side : {-0.5, 0.5}) {
    add_box(scene, {depth_m / 2, side * (width_m + thick_m), 0}, {depth_m + 1, thick_m, high_m},
            sides);
    add_box(scene, {depth_m / 2, side * width_m, 0}, {depth_m, 0.03, 0.08}, skirting);
  }
}

void mount_camera(Scene& scene, const Mounting& mounting) {
  scene.rig.mounting = mounting;
  scene.world_from_optical = robot_from_optical(mounting);
}

void use_turntable(Scene& scene, const Vec3d& centre_m, int steps) {
  scene.duration_s = steps / scene.frames_per_s;
  scene.world_from_table = [centre_m, revolution_s = scene.duration_s](double time_s) {
    return pose_at(centre_m, 360 * time_s / revolution_s - 90);
  };
  // Rounding errors would show in the rig's file and in the window.
  const auto rounded = [](const Vec3d& vector) {
    std::array<double, 3> values{};
    for (int i = 0; i < 3; ++i) values.at(i) = std::round(vector[i] * 1e12) / 1e12 + 0.0;
    return values;
  };
  const Eigen::Isometry3d to_optical = scene.world_from_optical.inverse();
  scene.rig.motion.turntable = {.point_m = rounded(to_optical * centre_m),
                                .axis = rounded(to_optical.linear().col(2)),
                                .step_deg = 360.0 / steps};
}

void put_on_table(const Scene& scene, Body& body) {
  body.pose = [table = scene.world_from_table, home = body.pose(0)](double time_s) {
    return table(time_s) * home;
  };
}

LaserPlane converging_plane(const Eigen::Vector2d& offset_m, double crossing_m) {
  // The plane is the set of points p for which p · normal / distance = 1. It contains the laser and
  // the crossing point.
  const Eigen::Vector2d scaled = offset_m / offset_m.squaredNorm();
  const Vec3d normal_over_distance(scaled.x(), scaled.y(), 1 / crossing_m);
  const Vec3d normal = normal_over_distance.normalized();
  return {{normal.x(), normal.y(), normal.z()}, 1 / normal_over_distance.norm()};
}

}  // namespace rangeline::sim
