#include "core/sweep/mesh/marching_cubes.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/sweep/mesh/cube_cases.hpp"

namespace rangeline::meshing {
namespace {

/// The nodes at the corners of one block of cubes. They begin one node before the grid's block.
struct BlockCorners {
  static constexpr int side = block_side + 1;
  Eigen::Array3i first;
  NodeCube indicator;
  NodeCube depth_m;  ///< In the envelope. Only its sign is right in a block that is deep inside.

  [[nodiscard]] bool is_inside(const Eigen::Array3i& at) const {
    return indicator(at) > 0 && depth_m(at) > 0;
  }
  /// Returns the share of the way from a node inside to one outside at which the surface lies.
  [[nodiscard]] float crossing(const Eigen::Array3i& inside, const Eigen::Array3i& outside) const {
    const auto zero_of = [&](const NodeCube& cube) {
      return cube(outside) > 0 ? 1 : cube(inside) / (cube(inside) - cube(outside));
    };
    return std::clamp(std::min(zero_of(indicator), zero_of(depth_m)), node_clearance,
                      1 - node_clearance);
  }
};

Eigen::Array3i corner_offset(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

class SurfaceBuilder {
 public:
  SurfaceBuilder(const SparseGrid& grid, const Envelope& envelope)
      : grid_(grid), envelope_(envelope) {}

  /// Starts at the stored blocks, and follows the surface wherever it leaves them.
  Mesh build(const SweepStage& stage) && {
    constexpr std::size_t blocks_per_report = 256;
    for (const Eigen::Array3i& block : grid_.blocks()) enqueue(block);
    const std::size_t stored = queue_.size();
    for (std::size_t i = 0; i < queue_.size(); ++i) {
      if (i % blocks_per_report == 0 && i < stored)
        stage.report(static_cast<double>(i) / static_cast<double>(stored));
      add_block(Eigen::Array3i(queue_[i]));
    }
    return std::move(mesh_);
  }

 private:
  void enqueue(const Eigen::Array3i& block) {
    if ((block >= 0).all() && queued_.insert(key_of(block)).second) queue_.push_back(block);
  }

  /// The nodes of layer -1 repeat the values of layer 0, and are moved up to the lattice's lowest
  /// face. That is the table, if there is one.
  [[nodiscard]] Eigen::Vector3f node_m(const Eigen::Array3i& node) const {
    return grid_.lattice().position_m(node.cast<float>().max(Eigen::Array3f(-1, -1, -0.5F)));
  }

  [[nodiscard]] BlockCorners corners_of(const Eigen::Array3i& block) const {
    constexpr int side = BlockCorners::side;
    BlockCorners corners{.first = block * block_side - 1};
    corners.indicator = grid_.read(corners.first, side);
    const float centre_m = envelope_.depth_m(node_m(corners.first + side / 2));
    corners.depth_m = {side, std::vector(corners.indicator.values.size(), centre_m)};
    if (centre_m < block_side * grid_.lattice().cell_m &&
        std::ranges::max(corners.indicator.values) > 0) {
      for_each_in_cube(side, [&](const Eigen::Array3i& at) {
        corners.depth_m.values[index_in_cube(side, at)] =
            envelope_.depth_m(node_m(corners.first + at));
      });
    }
    return corners;
  }

  void add_block(const Eigen::Array3i& block) {
    const BlockCorners corners = corners_of(block);
    for_each_in_cube(block_side, [&](const Eigen::Array3i& cube) {
      unsigned inside = 0;
      for (int corner = 0; corner < 8; ++corner)
        if (corners.is_inside(cube + corner_offset(corner))) inside |= 1U << corner;
      if (inside == 0) return;
      const CubeCase& polygons = cube_case(inside);
      const bool has_floor = corners.first.z() + cube.z() < 0 && !polygons.floor.points.empty();
      if (polygons.surface.empty() && !has_floor) return;
      for (const CubePolygon& polygon : polygons.surface) add_polygon(corners, cube, polygon);
      if (has_floor) add_polygon(corners, cube, polygons.floor);
      for (int axis = 0; axis < 3; ++axis) {
        const Eigen::Array3i step = Eigen::Vector3i::Unit(axis);
        if (cube[axis] == 0) enqueue(block - step);
        if (cube[axis] == block_side - 1) enqueue(block + step);
      }
    });
  }

  std::uint32_t vertex_at(const BlockCorners& corners, const Eigen::Array3i& cube,
                          CubePoint point) {
    const Eigen::Array3i inside = cube + corner_offset(point.inside);
    const Eigen::Array3i outside = cube + corner_offset(point.outside);
    const auto axis_bit = static_cast<std::uint64_t>(point.inside ^ point.outside);
    const auto [entry, is_new] =
        vertices_.try_emplace(key_of(corners.first + inside.min(outside)) << 3 | axis_bit,
                              static_cast<std::uint32_t>(mesh_.vertices.size()));
    if (is_new) {
      const Eigen::Vector3f from_m = node_m(corners.first + inside);
      const Eigen::Vector3f to_m = node_m(corners.first + outside);
      Eigen::Vector3f::Map(mesh_.vertices.emplace_back().position_m.data()) =
          from_m + corners.crossing(inside, outside) * (to_m - from_m);
    }
    return entry->second;
  }

  /// Adds the fan of triangles whose edges are shortest.
  void add_polygon(const BlockCorners& corners, const Eigen::Array3i& cube,
                   const CubePolygon& polygon) {
    std::array<std::uint32_t, 12> ring{};  // A cube has no more edges than this.
    const int count = static_cast<int>(polygon.points.size());
    for (int i = 0; i < count; ++i) ring[i] = vertex_at(corners, cube, polygon.points[i]);
    const auto vertex = [&](int i) { return ring[i % count]; };
    const auto position_m = [&](int i) {
      return Eigen::Vector3f(mesh_.vertices[vertex(i)].position_m.data());
    };
    const int apex = std::ranges::min(polygon.apexes, {}, [&](int from) {
      float length_m = 0;
      for (int i = 2; i < count - 1; ++i)
        length_m += (position_m(from + i) - position_m(from)).norm();
      return length_m;
    });
    for (int i = 1; i < count - 1; ++i)
      mesh_.triangles.push_back({vertex(apex), vertex(apex + i), vertex(apex + i + 1)});
  }

  const SparseGrid& grid_;
  const Envelope& envelope_;
  std::vector<Eigen::Array3i> queue_;
  std::unordered_set<std::uint64_t> queued_;
  std::unordered_map<std::uint64_t, std::uint32_t> vertices_;  ///< By lowest node and axis.
  Mesh mesh_;
};

}  // namespace

Mesh extract_surface(const SparseGrid& grid, const Envelope& envelope, const SweepStage& stage) {
  return SurfaceBuilder(grid, envelope).build(stage);
}

}  // namespace rangeline::meshing
