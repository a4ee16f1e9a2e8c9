#include "core/sweep/mesh/patches.hpp"

#include <algorithm>

#include "core/sweep/mesh/facet.hpp"

namespace rangeline::meshing {
namespace {

/// These two are in pitches, the usual distance between samples. A vertex this near to a sample
/// holds the membrane. Small gaps close well without a patch, so a patch keeps the greater distance
/// from the samples.
constexpr float rim_distance = 1.2F;
constexpr float patch_distance = 2;
/// A surface is a wall if the upward part of its normal is smaller than this.
constexpr float steepest_wall_normal = 0.3F;
constexpr int membrane_iterations = 400;
constexpr float membrane_converged = 1e-8F;  ///< The fall in the squared residual.

/// Both directions of each edge are listed, since the mesh is closed.
using Edges = std::vector<std::array<std::uint32_t, 2>>;

/// Returns the edges that lead from a free vertex, sorted by their other end.
Edges edges_from(const Mesh& mesh, const std::vector<bool>& is_free) {
  Edges edges;
  for (const auto& triangle : mesh.triangles)
    for (int i = 0; i < 3; ++i)
      if (is_free[triangle[i]]) edges.push_back({triangle[i], triangle[(i + 1) % 3]});
  std::ranges::sort(edges, {}, [](const auto& edge) { return std::pair(edge[1], edge[0]); });
  return edges;
}

/// Fixes the vertices on the table, and those of the walls that rise from there.
void fix_standing_walls(const Mesh& mesh, std::vector<bool>& is_free) {
  const Edges edges = edges_from(mesh, is_free);
  const std::vector<Eigen::Vector3f> normals = vertex_normals(mesh);
  std::vector<std::uint32_t> fixed;
  for (std::uint32_t i = 0; i < mesh.vertices.size(); ++i) {
    if (mesh.vertices[i].position_m[2] != 0) continue;
    is_free[i] = false;
    fixed.push_back(i);
  }
  while (!fixed.empty()) {
    const std::uint32_t vertex = fixed.back();
    fixed.pop_back();
    auto edge = std::ranges::lower_bound(edges, vertex, {}, [](const auto& e) { return e[1]; });
    for (; edge != edges.end() && (*edge)[1] == vertex; ++edge) {
      const std::uint32_t next = (*edge)[0];
      if (!is_free[next] || std::abs(normals[next].z()) > steepest_wall_normal) continue;
      is_free[next] = false;
      fixed.push_back(next);
    }
  }
}

/// Moves each free vertex to the mean of its neighbours, by conjugate gradients.
void pull_taut(Mesh& mesh, const std::vector<bool>& is_free, const SweepStage& stage) {
  using Vectors = Eigen::Array4Xf;  // The fourth row is 0, and lets the compiler use vectors.
  // The unknowns are the free vertices' moves. All the fixed vertices share column 0, which is 0.
  std::vector<std::uint32_t> columns(is_free.size());
  std::uint32_t count = 1;
  for (std::size_t i = 0; i < is_free.size(); ++i) columns[i] = is_free[i] ? count++ : 0;
  const auto position_m = [&](std::size_t i) {
    return Eigen::Array3f::Map(mesh.vertices[i].position_m.data());
  };
  Edges edges = edges_from(mesh, is_free);
  Vectors residual = Vectors::Zero(4, count);
  for (auto& [from, to] : edges) {
    residual.col(columns[from]).head<3>() += position_m(to) - position_m(from);
    from = columns[from];
    to = columns[to];
  }

  Vectors moves_m = Vectors::Zero(4, count);
  Vectors direction = residual;
  Vectors product(4, count);
  float error = residual.square().sum();
  const float small_error = membrane_converged * error;
  for (int iteration = 0; iteration < membrane_iterations && error > small_error; ++iteration) {
    stage.report(static_cast<double>(iteration) / membrane_iterations);
    product.setZero();
    for (const auto& [from, to] : edges)
      product.col(from) += direction.col(from) - direction.col(to);
    const float step = error / (direction * product).sum();
    moves_m += step * direction;
    residual -= step * product;
    const float next_error = residual.square().sum();
    direction = residual + next_error / error * direction;
    error = next_error;
  }
  for (std::size_t i = 0; i < is_free.size(); ++i)
    position_m(i) += moves_m.col(columns[i]).head<3>();
}

}  // namespace

std::vector<Sample> patch_unseen_areas(Mesh draft, const std::vector<Sample>& samples,
                                       float pitch_m, const SweepStage& stage) {
  const NeighbourSearch search = search_among(samples);
  // Beyond the reach of the nearest sample, this is the distance to it in pitches. Within, it is 0.
  std::vector<float> gaps(draft.vertices.size());
  const auto measure_gap = [&](std::size_t i) {
    const auto nearest = search.nearest(Eigen::Vector3f(draft.vertices[i].position_m.data()));
    const float distance_m = std::sqrt(nearest.squared_distance);
    gaps[i] = distance_m > samples[nearest.index].reach_m ? distance_m / pitch_m : 0;
  };
  in_parallel(gaps.size(), stage.part(0, 0.3), measure_gap);
  std::vector<bool> is_free(gaps.size());
  for (std::size_t i = 0; i < gaps.size(); ++i) is_free[i] = gaps[i] > rim_distance;
  if (draft.table) fix_standing_walls(draft, is_free);
  pull_taut(draft, is_free, stage.part(0.3, 0.9));
  in_parallel(gaps.size(), stage.part(0.9, 1), [&](std::size_t i) {
    if (is_free[i] && gaps[i] > patch_distance) measure_gap(i);
  });

  std::vector<Sample> patches;
  for (const auto& triangle : draft.triangles) {
    const Facet facet(draft, triangle);
    const Eigen::Vector3f area_m2 = facet.area_m2().cast<float>();
    if (std::ranges::any_of(triangle, [&](std::uint32_t i) { return gaps[i] <= patch_distance; }) ||
        (draft.table && facet.is_on_table()) || !std::isnormal(area_m2.squaredNorm()))
      continue;
    patches.push_back({.position_m = facet.centre_m().cast<float>(),
                       .normal = area_m2.normalized(),
                       .weight = area_m2.norm()});
  }
  return patches;
}

}  // namespace rangeline::meshing
