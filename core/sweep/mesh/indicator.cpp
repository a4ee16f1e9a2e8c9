#include "core/sweep/mesh/indicator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/sweep/mesh/poisson_system.hpp"

namespace rangeline::meshing {
namespace {

constexpr float most_coarsest_cells = 56;  ///< Along the longest side.
/// A grid reaches at least this many cells from each sample, which is past the blur of the grid
/// before it.
constexpr int band_cells = 3;
constexpr std::size_t most_blocks = 200'000;  ///< Each needs 12 kB while it is being solved.

constexpr float screening_strength = 2;
/// This is for the coarsest cells. It is just enough to settle the function's level where the
/// samples do not. A stronger pull would dent the unseen sides that lie near the lattice's faces.
constexpr float face_pull = 0.01F;
constexpr int coarsest_iterations = 200;
constexpr int band_iterations = 30;

Lattice coarsest_lattice(const Envelope& envelope, float fit_m) {
  const Eigen::AlignedBox3f& bounds_m = envelope.bounds_m();
  float cell_m = fit_m;
  while (bounds_m.sizes().maxCoeff() > most_coarsest_cells * cell_m) cell_m *= 2;
  const float margin_m = std::max(cell_m / 2, 2 * fit_m);
  const Eigen::Array3f size = ((bounds_m.sizes().array() + 2 * margin_m) / cell_m).ceil();
  Lattice lattice{bounds_m.center().array() - size * cell_m / 2, cell_m, size.cast<int>()};
  if (envelope.has_table()) {
    lattice.origin_m.z() = 0;
    lattice.size.z() = static_cast<int>(std::ceil((bounds_m.max().z() + margin_m) / cell_m));
  }
  return lattice;
}

/// Returns whether the surface may pass through or close by a block of the next finer grid.
bool is_near_surface(const SparseGrid& coarse, const Eigen::Array3i& block,
                     const Envelope& envelope) {
  constexpr int half = block_side / 2;
  const Lattice& lattice = coarse.lattice();
  if ((block * half >= lattice.size).any()) return false;
  const float radius_m = half * lattice.cell_m;
  const float depth_m =
      envelope.depth_m(lattice.position_m((block * half).cast<float>() + (half - 1) / 2.0F));
  if (depth_m < -radius_m) return false;
  const auto [least, greatest] =
      std::ranges::minmax(coarse.read(block * half - 1, half + 2).values);
  return greatest > 0 && (least <= 0 || depth_m < radius_m);
}

/// Returns the blocks of the next finer grid: those near the samples, and those near the surface
/// that was filled in between them.
std::vector<Eigen::Array3i> finer_blocks(const SparseGrid& coarse,
                                         const std::vector<Sample>& samples,
                                         const Envelope& envelope) {
  std::vector<Eigen::Array3i> blocks;
  std::unordered_set<std::uint64_t> known;
  const Lattice fine = coarse.lattice().halved();
  for (const Sample& sample : samples) {
    const Eigen::Array3i node = fine.coordinates_of(sample.position_m).round().cast<int>();
    const Eigen::Array3i first = fine.clamp(node - band_cells) / block_side;
    const Eigen::Array3i last = fine.clamp(node + band_cells) / block_side;
    for_each_in_cube(2, [&](const Eigen::Array3i& offset) {
      const Eigen::Array3i block = first + offset;
      if ((block <= last).all() && known.insert(key_of(block)).second) blocks.push_back(block);
    });
  }
  for (const Eigen::Array3i& parent : coarse.blocks()) {
    for_each_in_cube(2, [&](const Eigen::Array3i& offset) {
      const Eigen::Array3i block = 2 * parent + offset;
      if (!known.contains(key_of(block)) && is_near_surface(coarse, block, envelope))
        blocks.push_back(block);
    });
  }
  return blocks;
}

}  // namespace

SparseGrid fit_indicator(const std::vector<Sample>& samples, const Envelope& envelope,
                         const Resolution& resolution, const SweepStage& stage) {
  const Lattice coarsest = coarsest_lattice(envelope, resolution.fit_m);
  const auto halvings_to = [&](double cell_m) {
    return static_cast<int>(std::lround(std::log2(coarsest.cell_m / cell_m)));
  };
  const int last_fitted = halvings_to(resolution.fit_m);
  const int last = halvings_to(resolution.mesh_m);

  SparseGrid grid(coarsest);
  for (int level = 0; level <= last; ++level) {
    // Each level takes about four times as long as the one before.
    const SweepStage part =
        stage.part(level == 0 ? 0 : std::pow(4, level - last - 1), std::pow(4, level - last));
    part.report(0);
    const float scale = std::ldexp(1.0F, -level);
    const bool is_coarse = level < last_fitted;
    const std::vector<Sample> merged =
        is_coarse ? merge_by_cell(samples, coarsest.cell_m * scale) : std::vector<Sample>();
    const std::vector<Sample>& used = level == last_fitted ? samples : merged;
    if (level > 0) {
      const std::vector<Eigen::Array3i> blocks = finer_blocks(grid, used, envelope);
      if (blocks.size() > most_blocks) {
        throw Error(fmt::format(
            "the surface is too large for a resolution of {:g} mm. Give a coarser resolution.",
            resolution.mesh_m * 1e3));
      }
      grid = SparseGrid(std::move(grid), blocks);
    }
    if (level > last_fitted) continue;
    solve_poisson(grid, used,
                  {.screening = screening_strength,
                   .face_pull = face_pull * scale,
                   .has_table = envelope.has_table(),
                   .is_coarse = is_coarse,
                   .iterations = level == 0 ? coarsest_iterations : band_iterations},
                  part);
  }
  return grid;
}

}  // namespace rangeline::meshing
