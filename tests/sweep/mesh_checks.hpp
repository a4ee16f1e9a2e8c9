#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/angles.hpp"
#include "rangeline/sweep.hpp"

/// Clouds of simple shapes, and checks of their meshes. Lengths are in millimetres.
namespace rangeline::mesh_testing {

/// A solid of revolution's outline, as radius and height, with the solid on its left.
using Outline = std::vector<std::array<double, 2>>;

inline Outline ball_outline(double radius, double centre_z, int from_deg, int to_deg) {
  Outline outline;
  for (int deg = from_deg; deg <= to_deg; deg += 5) {
    outline.push_back(
        {radius * std::cos(deg * rad_per_deg), centre_z + radius * std::sin(deg * rad_per_deg)});
  }
  return outline;
}

inline CloudPoint point_at(double x, double y, double z, std::array<double, 3> normal) {
  const auto f = [](double value) { return static_cast<float>(value); };
  return {.position_m = {f(x / 1e3), f(y / 1e3), f(z / 1e3)},
          .normal = {f(normal[0]), f(normal[1]), f(normal[2])},
          .sigma_m = 5e-5F,
          .rgb = {200, 100, 50}};
}

struct Turning {
  double axis_x = 0;
  int step_deg = 6;
  int end_deg = 360;
};

/// Adds profiles with a point every 0.5 mm. As after joining, there are none close to the table.
inline void add_turned(Cloud& cloud, const Outline& outline, const Turning& turning = {}) {
  for (int deg = 0; deg < turning.end_deg; deg += turning.step_deg) {
    const double c = std::cos(deg * rad_per_deg);
    const double s = std::sin(deg * rad_per_deg);
    for (std::size_t i = 1; i < outline.size(); ++i) {
      const auto [r, z] = outline[i - 1];
      const double length = std::hypot(outline[i][0] - r, outline[i][1] - z);
      const double dr = (outline[i][0] - r) / length;
      const double dz = (outline[i][1] - z) / length;
      for (int k = 0; 0.25 + 0.5 * k < length; ++k) {
        const double along = 0.25 + 0.5 * k;
        if (cloud.table && z + along * dz < 1) continue;
        cloud.points.push_back(point_at(turning.axis_x + (r + along * dr) * c, (r + along * dr) * s,
                                        z + along * dz, {dz * c, dz * s, -dr}));
      }
    }
  }
}

inline Cloud turned_on_table(const Outline& outline, const Turning& turning = {}) {
  Cloud cloud{.table = TablePlane{}};
  add_turned(cloud, outline, turning);
  return cloud;
}

/// Adds a level square of 20 mm that was seen from above.
inline void add_square(Cloud& cloud, double x, double z) {
  for (int i = 0; i < 40; ++i)
    for (int j = 0; j < 20; ++j) cloud.points.push_back(point_at(x + 0.5 * i, j, z, {0, 0, 1}));
}

inline double volume_mm3(const Mesh& mesh) { return mesh.volume_m3 * 1e9; }

/// It is 2 for each shell, less 2 for each tunnel.
inline long euler_number(const Mesh& mesh) {
  return std::ssize(mesh.vertices) - std::ssize(mesh.triangles) / 2;
}

/// Returns the greatest size of `distance(x, y, z)` at the vertices above the table.
template <typename Distance>
double worst_distance(const Mesh& mesh, Distance distance) {
  double worst = 0;
  for (const MeshVertex& vertex : mesh.vertices) {
    const auto [x, y, z] = vertex.position_m;
    if (z != 0) worst = std::max(worst, std::abs(distance(x * 1e3, y * 1e3, z * 1e3)));
  }
  return worst;
}

/// Checks that the triangles around each vertex form one closed fan, so that the mesh is closed,
/// manifold and oriented. Also checks that no two vertices are equal, and no triangle is flat.
inline ::testing::AssertionResult is_solid(const Mesh& mesh) {
  std::vector<std::vector<std::array<std::uint32_t, 2>>> fans(mesh.vertices.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    fans[a].push_back({b, c});
    fans[b].push_back({c, a});
    fans[c].push_back({a, b});
    const float* p = mesh.vertices[a].position_m.data();
    const float* q = mesh.vertices[b].position_m.data();
    const float* r = mesh.vertices[c].position_m.data();
    const auto cross = [&](int i, int j) {
      return (q[i] - p[i]) * (r[j] - p[j]) - (q[j] - p[j]) * (r[i] - p[i]);
    };
    if (!(std::hypot(cross(0, 1), cross(1, 2), cross(2, 0)) >
          1e-4 * std::pow(mesh.resolution_m, 2)))
      return ::testing::AssertionFailure() << "a triangle at vertex " << a << " has no area";
  }
  for (const auto& fan : fans) {
    if (fan.size() < 3) return ::testing::AssertionFailure() << "a vertex has no fan";
    std::size_t steps = 0;
    auto edge = fan.begin();
    do {
      const std::uint32_t next = (*edge)[1];
      for (edge = fan.begin(); edge != fan.end() && (*edge)[0] != next;) ++edge;
    } while (++steps < fan.size() && edge != fan.begin() && edge != fan.end());
    if (steps != fan.size() || edge != fan.begin())
      return ::testing::AssertionFailure() << "a vertex's triangles do not form one fan";
  }
  std::vector<std::tuple<float, float, float>> places;
  for (const MeshVertex& vertex : mesh.vertices) {
    const auto [x, y, z] = vertex.position_m;
    places.emplace_back(x * 1000, y * 1000, z * 1000);
  }
  std::sort(places.begin(), places.end());
  if (std::adjacent_find(places.begin(), places.end()) != places.end())
    return ::testing::AssertionFailure() << "two vertices are equal";
  return ::testing::AssertionSuccess();
}

}  // namespace rangeline::mesh_testing
