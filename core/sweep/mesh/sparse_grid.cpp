#include "core/sweep/mesh/sparse_grid.hpp"

#include <algorithm>

#include "core/sweep/mesh/samples.hpp"

namespace rangeline::meshing {
namespace {

/// The part of a coarser grid that is needed to interpolate a cube of the next finer one.
class CoarsePatch {
 public:
  CoarsePatch(const SparseGrid& coarse, const Eigen::Array3i& first_fine, int fine_side)
      : first_((first_fine + 1) / 2 - 1), cube_(coarse.read(first_, fine_side / 2 + 2)) {}

  /// A fine node lies a quarter of the way from one coarse node to the next.
  [[nodiscard]] float at(const Eigen::Array3i& fine) const {
    const Eigen::Array3i near = fine / 2;
    const Eigen::Array3i step = 2 * (fine - 2 * near) - 1;
    const float* value = &cube_.values[index_in_cube(cube_.side, near - first_)];
    const auto mix = [](float nearer, float farther) { return 0.75F * nearer + 0.25F * farther; };
    const auto row = [&](int offset) { return mix(value[offset], value[offset + step.x()]); };
    const int y = step.y() * cube_.side;
    const int z = step.z() * cube_.side * cube_.side;
    return mix(mix(row(0), row(y)), mix(row(z), row(y + z)));
  }

 private:
  Eigen::Array3i first_;
  NodeCube cube_;
};

}  // namespace

SparseGrid::SparseGrid(const Lattice& lattice) : lattice_(lattice) {
  for_each_in_cube(lattice.size.maxCoeff() / block_side + 1, [&](const Eigen::Array3i& block) {
    if ((block * block_side < lattice.size).all()) add_block(block);
  });
  values_.setZero(std::ssize(blocks_) * block_nodes);
}

SparseGrid::SparseGrid(SparseGrid coarser, const std::vector<Eigen::Array3i>& blocks)
    : lattice_(coarser.lattice_.halved()),
      coarser_(std::make_unique<const SparseGrid>(std::move(coarser))),
      values_(std::ssize(blocks) * block_nodes) {
  in_parallel(blocks.size(), [&](std::size_t i) {
    std::ranges::copy(read(blocks[i] * block_side, block_side).values,
                      values_.data() + i * block_nodes);
  });
  for (const Eigen::Array3i& block : blocks) add_block(block);
}

void SparseGrid::add_block(const Eigen::Array3i& block) {
  places_.emplace(key_of(block), static_cast<int>(blocks_.size()));
  blocks_.push_back(block);
}

int SparseGrid::find_block(const Eigen::Array3i& block) const {
  const auto found = places_.find(key_of(block));
  return found == places_.end() ? -1 : found->second;
}

int SparseGrid::index_of(const Eigen::Array3i& node) const {
  const Eigen::Array3i block = node / block_side;
  return places_.at(key_of(block)) * block_nodes +
         index_in_cube(block_side, node - block * block_side);
}

NodeCube SparseGrid::read(const Eigen::Array3i& first, int side) const {
  const Eigen::Array3i first_within = lattice_.clamp(first);
  const Eigen::Array3i first_block = first_within / block_side;
  const int blocks_across =
      (lattice_.clamp(first + side - 1) / block_side - first_block).maxCoeff() + 1;
  std::vector<int> places;
  for_each_in_cube(blocks_across, [&](const Eigen::Array3i& offset) {
    places.push_back(find_block(first_block + offset));
  });

  NodeCube cube{.side = side};
  cube.values.reserve(static_cast<std::size_t>(side) * side * side);
  std::optional<CoarsePatch> coarse;
  for_each_in_cube(side, [&](const Eigen::Array3i& offset) {
    const Eigen::Array3i node = lattice_.clamp(first + offset);
    const Eigen::Array3i block = node / block_side;
    const int place = places[index_in_cube(blocks_across, block - first_block)];
    if (place < 0 && !coarse) coarse.emplace(*coarser_, first_within, side);
    cube.values.push_back(
        place < 0
            ? coarse->at(node)
            : values_[place * block_nodes + index_in_cube(block_side, node - block * block_side)]);
  });
  return cube;
}

}  // namespace rangeline::meshing
