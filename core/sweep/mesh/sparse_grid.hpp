#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace rangeline::meshing {

/// A box that is divided into cubic cells, with a node at the centre of each.
struct Lattice {
  Eigen::Array3f origin_m;
  float cell_m = 0;
  Eigen::Array3i size;

  /// These convert between positions and coordinates in which the nodes are whole numbers.
  [[nodiscard]] Eigen::Array3f coordinates_of(const Eigen::Vector3f& at_m) const {
    return (at_m.array() - origin_m) / cell_m - 0.5F;
  }
  [[nodiscard]] Eigen::Vector3f position_m(const Eigen::Array3f& coordinates) const {
    return origin_m + (coordinates + 0.5F) * cell_m;
  }
  [[nodiscard]] Eigen::Array3i clamp(const Eigen::Array3i& node) const {
    return node.max(0).min(size - 1);
  }
  [[nodiscard]] Lattice halved() const { return {origin_m, cell_m / 2, size * 2}; }
};

inline constexpr int block_side = 8;
inline constexpr int block_nodes = block_side * block_side * block_side;

/// Calls `visit` with each position in a cube of this side, with x changing fastest.
template <typename Visit>
void for_each_in_cube(int side, Visit&& visit) {
  for (int z = 0; z < side; ++z)
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < side; ++x) visit(Eigen::Array3i(x, y, z));
}

inline int index_in_cube(int side, const Eigen::Array3i& at) {
  return at.x() + side * (at.y() + side * at.z());
}

/// The values at a cube of nodes.
struct NodeCube {
  int side = 0;
  std::vector<float> values;

  float operator()(const Eigen::Array3i& at) const { return values[index_in_cube(side, at)]; }
};

/// A function on a lattice, which is stored only in some blocks of nodes. Elsewhere it is
/// interpolated from a grid with cells of twice the size. The coarsest grid stores every block.
class SparseGrid {
 public:
  /// Makes a coarsest grid, filled with zeros.
  explicit SparseGrid(const Lattice& lattice);
  /// Makes the next finer grid. Its blocks start with the interpolated values.
  SparseGrid(SparseGrid coarser, const std::vector<Eigen::Array3i>& blocks);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  /// The stored blocks. A block's first node is its position times `block_side`.
  [[nodiscard]] const std::vector<Eigen::Array3i>& blocks() const { return blocks_; }
  /// Returns the block's place in blocks(), or -1.
  [[nodiscard]] int find_block(const Eigen::Array3i& block) const;
  /// Returns the node's place in values(). The node must be stored.
  [[nodiscard]] int index_of(const Eigen::Array3i& node) const;
  /// The values of one block after another.
  [[nodiscard]] Eigen::ArrayXf& values() { return values_; }

  /// Returns the values from `first` on, whether they are stored or not. A node has the same value
  /// in every cube that holds it. Nodes beyond the lattice repeat the nearest one within it.
  [[nodiscard]] NodeCube read(const Eigen::Array3i& first, int side) const;

 private:
  void add_block(const Eigen::Array3i& block);

  Lattice lattice_;
  std::unique_ptr<const SparseGrid> coarser_;
  std::vector<Eigen::Array3i> blocks_;
  std::unordered_map<std::uint64_t, int> places_;
  Eigen::ArrayXf values_;
};

}  // namespace rangeline::meshing
