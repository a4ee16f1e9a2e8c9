#include "core/sweep/mesh/paint.hpp"

#include <algorithm>

#include "core/sweep/mesh/facet.hpp"

namespace rangeline::meshing {
namespace {

constexpr std::size_t colour_neighbours = 6;
/// A vertex was seen if it lies within the area of a sample that faces roughly the same way. In
/// pitches, that area reaches at least and at most this far, so wide gaps between scan lines count
/// as filled in.
constexpr float least_reach = 1;
constexpr float greatest_reach = 2;
constexpr float border_reach = 0.75F;  ///< For a sample at the border of an unseen area.
constexpr float same_side_cosine = 0.2F;
/// Samples nearer than this many pitches count about equally for the colour.
constexpr float colour_blur = 0.3F;

}  // namespace

void paint_vertices(Mesh& mesh, const std::vector<Sample>& samples, float pitch_m,
                    const SweepStage& stage) {
  stage.report(0);
  const NeighbourSearch search = search_among(samples);
  const std::vector<Eigen::Vector3f> normals = vertex_normals(mesh);
  in_parallel(mesh.vertices.size(), stage.part(0.05, 1), [&](std::size_t i) {
    MeshVertex& vertex = mesh.vertices[i];
    std::array<std::uint32_t, colour_neighbours> indices{};
    std::array<float, colour_neighbours> squared_m2{};
    const std::size_t found =
        search.nearest(Eigen::Vector3f(vertex.position_m.data()), indices, squared_m2);
    Eigen::Vector3f rgb = Eigen::Vector3f::Zero();
    float total = 0;
    for (std::size_t k = 0; k < found; ++k) {
      constexpr float other_side_weight = 1e-3F;
      const Sample& sample = samples[indices[k]];
      const float distance = std::sqrt(squared_m2[k]) / pitch_m;
      const bool is_same_side = sample.normal.dot(normals[i]) > same_side_cosine;
      const float reach = sample.borders_gap
                              ? border_reach
                              : std::clamp(sample.reach_m / pitch_m, least_reach, greatest_reach);
      if (is_same_side && distance <= reach) vertex.seen = true;
      const float weight = (is_same_side ? 1 : other_side_weight) /
                           (distance * distance + colour_blur * colour_blur);
      rgb += weight * sample.rgb;
      total += weight;
    }
    for (int channel = 0; channel < 3; ++channel)
      vertex.rgb[channel] = static_cast<std::uint8_t>(std::lround(rgb[channel] / total));
    if (mesh.table && vertex.position_m[2] == 0) vertex.seen = false;
  });
}

}  // namespace rangeline::meshing
