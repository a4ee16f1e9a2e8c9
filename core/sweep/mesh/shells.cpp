#include "core/sweep/mesh/shells.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>

#include "core/sweep/mesh/facet.hpp"

namespace rangeline::meshing {
namespace {

/// A shell is an object if this share of the best-seen shell's seen area was seen of it.
constexpr double least_seen_share = 0.02;
/// On the table, a smaller one is an object too, if this many square pitches of it were seen.
constexpr double least_standing_area = 200;

struct Shell {
  double volume_m3 = 0;  ///< It is negative for a void.
  double seen_m2 = 0;
  bool stands = false;
  bool is_kept = false;
};

/// Returns the lowest vertex of each vertex's shell, by union-find.
std::vector<std::uint32_t> shell_roots(const Mesh& mesh) {
  std::vector<std::uint32_t> roots(mesh.vertices.size());
  std::iota(roots.begin(), roots.end(), 0);
  const auto find = [&](std::uint32_t vertex) {
    while (roots[vertex] != vertex) vertex = roots[vertex] = roots[roots[vertex]];
    return vertex;
  };
  for (const auto& triangle : mesh.triangles) {
    const std::array found{find(triangle[0]), find(triangle[1]), find(triangle[2])};
    for (const std::uint32_t root : found) roots[root] = std::ranges::min(found);
  }
  for (std::uint32_t& root : roots) root = roots[root];
  return roots;
}

/// Returns the solid angle under which a facet is seen from a point behind it.
double solid_angle(const Facet& facet, const Eigen::Vector3d& from_m) {
  const Eigen::Vector3d a = (facet.corners_m[0] - from_m).normalized();
  const Eigen::Vector3d b = (facet.corners_m[1] - from_m).normalized();
  const Eigen::Vector3d c = (facet.corners_m[2] - from_m).normalized();
  return 2 * std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
}

void keep_vertices(Mesh& mesh, const std::function<bool(std::uint32_t)>& is_kept) {
  std::erase_if(mesh.triangles, [&](const auto& triangle) { return !is_kept(triangle[0]); });
  std::vector<std::uint32_t> new_index(mesh.vertices.size());
  std::uint32_t count = 0;
  for (std::uint32_t vertex = 0; vertex < new_index.size(); ++vertex) {
    new_index[vertex] = count;
    if (is_kept(vertex)) mesh.vertices[count++] = mesh.vertices[vertex];
  }
  mesh.vertices.resize(count);
  for (auto& triangle : mesh.triangles)
    for (std::uint32_t& vertex : triangle) vertex = new_index[vertex];
}

}  // namespace

void remove_false_shells(Mesh& mesh, float pitch_m) {
  const std::vector<std::uint32_t> roots = shell_roots(mesh);
  std::map<std::uint32_t, Shell> shells;
  for (const auto& triangle : mesh.triangles) {
    const Facet facet(mesh, triangle);
    Shell& shell = shells[roots[triangle[0]]];
    shell.volume_m3 += facet.volume_m3();
    shell.seen_m2 += facet.seen_m2();
    if (mesh.table && facet.is_on_table()) shell.stands = true;
  }
  double most_seen_m2 = 0;
  for (const auto& [root, shell] : shells) most_seen_m2 = std::max(most_seen_m2, shell.seen_m2);

  std::vector<Facet> voids;
  for (const auto& triangle : mesh.triangles)
    if (shells[roots[triangle[0]]].volume_m3 < 0) voids.emplace_back(mesh, triangle);
  for (auto& [root, shell] : shells) {
    const bool is_object =
        shell.seen_m2 > least_seen_share * most_seen_m2 ||
        (shell.stands && shell.seen_m2 > least_standing_area * pitch_m * pitch_m);
    if (shell.volume_m3 <= 0 || !is_object) continue;
    // A void's facets add up to -4 pi around a point within it, and to 0 elsewhere.
    const Eigen::Vector3f at_m(mesh.vertices[root].position_m.data());
    double angle = 0;
    for (const Facet& facet : voids) angle += solid_angle(facet, at_m.cast<double>());
    shell.is_kept = angle > -2 * std::numbers::pi;
  }
  keep_vertices(mesh, [&](std::uint32_t vertex) { return shells[roots[vertex]].is_kept; });
}

}  // namespace rangeline::meshing
