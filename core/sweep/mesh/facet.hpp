#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <vector>

#include "rangeline/sweep.hpp"

namespace rangeline::meshing {

/// A triangle of a mesh, with its corners looked up.
struct Facet {
  Facet(const Mesh& mesh, const std::array<std::uint32_t, 3>& triangle) {
    for (int i = 0; i < 3; ++i) {
      const MeshVertex& vertex = mesh.vertices[triangle[i]];
      corners_m[i] = Eigen::Vector3f(vertex.position_m.data()).cast<double>();
      if (vertex.seen) ++seen_corners;
    }
  }

  /// Returns the outward normal, with the triangle's area as its length.
  [[nodiscard]] Eigen::Vector3d area_m2() const {
    return (corners_m[1] - corners_m[0]).cross(corners_m[2] - corners_m[0]) / 2;
  }
  [[nodiscard]] Eigen::Vector3d centre_m() const {
    return (corners_m[0] + corners_m[1] + corners_m[2]) / 3;
  }
  [[nodiscard]] double seen_m2() const { return area_m2().norm() * seen_corners / 3; }
  /// Over a closed surface, these add up to its volume.
  [[nodiscard]] double volume_m3() const { return area_m2().dot(corners_m[0]) / 3; }
  /// This has a meaning only for an upright mesh with a table.
  [[nodiscard]] bool is_on_table() const {
    return corners_m[0].z() == 0 && corners_m[1].z() == 0 && corners_m[2].z() == 0;
  }

  std::array<Eigen::Vector3d, 3> corners_m;
  int seen_corners = 0;
};

inline std::vector<Eigen::Vector3f> vertex_normals(const Mesh& mesh) {
  std::vector<Eigen::Vector3f> normals(mesh.vertices.size(), Eigen::Vector3f::Zero());
  for (const auto& triangle : mesh.triangles) {
    const Eigen::Vector3f area_m2 = Facet(mesh, triangle).area_m2().cast<float>();
    for (const std::uint32_t vertex : triangle) normals[vertex] += area_m2;
  }
  for (Eigen::Vector3f& normal : normals) normal.normalize();
  return normals;
}

}  // namespace rangeline::meshing
