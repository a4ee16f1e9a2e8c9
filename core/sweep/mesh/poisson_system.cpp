#include "core/sweep/mesh/poisson_system.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace rangeline::meshing {
namespace {

/// On a coarse grid, a sample's pull grows from none to full between these lengths of the mean
/// normal around it.
constexpr float mixed_normals = 0.55F;
constexpr float agreeing_normals = 0.9F;
/// The solver ends early once the squared residual has fallen by this factor.
constexpr double converged = 1e-9;

/// The term that pulls the function to 0 at one sample, by trilinear interpolation.
struct Pull {
  std::array<int, 8> nodes{};
  std::array<float, 8> shares{};
  float strength = 0;
};

Eigen::Array3i face_step(int face) {
  return (face % 2 == 0 ? -1 : 1) * Eigen::Vector3i::Unit(face / 2).array();
}

/// Returns one block's part of a list of values.
template <typename Values>
auto block_of(Values& values, std::size_t block) {
  return values.template segment<block_nodes>(static_cast<Eigen::Index>(block) * block_nodes);
}

std::vector<Pull> pulls_of(const SparseGrid& grid, const std::vector<Sample>& samples,
                           float screening) {
  const Lattice& lattice = grid.lattice();
  std::vector<Pull> pulls(samples.size());
  in_parallel(samples.size(), [&](std::size_t i) {
    const Eigen::Array3f at = lattice.coordinates_of(samples[i].position_m);
    const Eigen::Array3f first = at.floor();
    for_each_in_cube(2, [&](const Eigen::Array3i& corner) {
      const int k = index_in_cube(2, corner);
      pulls[i].nodes[k] = grid.index_of(lattice.clamp(first.cast<int>() + corner));
      pulls[i].shares[k] = (1 - (first + corner.cast<float>() - at).abs()).prod();
    });
    pulls[i].strength = screening * samples[i].weight / (lattice.cell_m * lattice.cell_m);
  });
  return pulls;
}

void weaken_where_normals_differ(std::vector<Pull>& pulls, const std::vector<Sample>& samples,
                                 std::size_t node_count) {
  // The first three elements sum the normals, and the last one their weights.
  std::vector<Eigen::Vector4f> sums(node_count, Eigen::Vector4f::Zero());
  for (std::size_t i = 0; i < pulls.size(); ++i) {
    const Eigen::Vector3f& normal = samples[i].normal;
    const Eigen::Vector4f term(normal.x(), normal.y(), normal.z(), 1);
    for (int k = 0; k < 8; ++k)
      sums[pulls[i].nodes[k]] += pulls[i].strength * pulls[i].shares[k] * term;
  }
  for (Pull& pull : pulls) {
    Eigen::Vector4f sum = Eigen::Vector4f::Zero();
    for (int k = 0; k < 8; ++k) sum += pull.shares[k] * sums[pull.nodes[k]];
    const float agreement = sum.head<3>().norm() / sum.w();
    pull.strength *=
        std::clamp((agreement - mixed_normals) / (agreeing_normals - mixed_normals), 0.0F, 1.0F);
  }
}

/// Adds the divergence of the samples' normals, each spread by a quadratic B-spline.
void add_divergence(const SparseGrid& grid, const std::vector<Sample>& samples,
                    Eigen::ArrayXf& sums) {
  const Lattice& lattice = grid.lattice();
  for (const Sample& sample : samples) {
    const Eigen::Array3f at = lattice.coordinates_of(sample.position_m);
    const Eigen::Array3f nearest = at.round();
    const Eigen::Array3f t = at - nearest;
    const std::array<Eigen::Array3f, 3> spline{(t - 0.5F).square() / 2, 0.75F - t.square(),
                                               (t + 0.5F).square() / 2};
    const std::array<Eigen::Array3f, 3> slope{t - 0.5F, -2 * t, t + 0.5F};
    const Eigen::Vector3f flux = sample.normal * sample.weight / (lattice.cell_m * lattice.cell_m);
    for_each_in_cube(3, [&](const Eigen::Array3i& k) {
      const Eigen::Vector3f value(spline[k.x()].x(), spline[k.y()].y(), spline[k.z()].z());
      const Eigen::Vector3f gradient(slope[k.x()].x() * value.y() * value.z(),
                                     value.x() * slope[k.y()].y() * value.z(),
                                     value.x() * value.y() * slope[k.z()].z());
      sums[grid.index_of(lattice.clamp(nearest.cast<int>() + k - 1))] -= flux.dot(gradient);
    });
  }
}

/// The matrix of the equations: a seven-point Laplacian plus the samples' pulls.
struct PoissonMatrix {
  std::vector<std::array<int, 6>> neighbours;  ///< Each block's, in the order of face_step().
  Eigen::ArrayXf diagonal;  ///< The Laplacian's. It is 0 at a block's nodes beyond the lattice.
  std::vector<Pull> pulls;

  void add_pulls(const Eigen::ArrayXf& in, float sign, Eigen::ArrayXf& out) const {
    for (const Pull& pull : pulls) {
      float value = 0;
      for (int k = 0; k < 8; ++k) value += pull.shares[k] * in[pull.nodes[k]];
      value *= sign * pull.strength;
      for (int k = 0; k < 8; ++k) out[pull.nodes[k]] += pull.shares[k] * value;
    }
  }

  /// `in` must be 0 beyond the lattice, and counts as 0 in the blocks that are not stored.
  void multiply(const Eigen::ArrayXf& in, Eigen::ArrayXf& out) const {
    in_parallel(neighbours.size(), [&](std::size_t block) { apply_laplacian(block, in, out); });
    add_pulls(in, 1, out);
  }

  void apply_laplacian(std::size_t block, const Eigen::ArrayXf& in, Eigen::ArrayXf& out) const {
    using Row = Eigen::Array<float, block_side, 1>;
    constexpr int last = block_side - 1;
    constexpr int layer = block_side * block_side;
    static constexpr std::array<float, block_nodes> zeros{};
    std::array<const float*, 6> beside{};
    for (int face = 0; face < 6; ++face) {
      const int other = neighbours[block][face];
      beside[face] = other < 0 ? zeros.data() : block_of(in, other).data();
    }
    const float* own = block_of(in, block).data();
    for (int z = 0, i = 0; z < block_side; ++z) {
      for (int y = 0; y < block_side; ++y, i += block_side) {
        Row sum = Row::Map(y > 0 ? own + i - block_side : beside[2] + i + last * block_side) +
                  Row::Map(y < last ? own + i + block_side : beside[3] + i - last * block_side) +
                  Row::Map(z > 0 ? own + i - layer : beside[4] + i + last * layer) +
                  Row::Map(z < last ? own + i + layer : beside[5] + i - last * layer);
        sum[0] += beside[0][i + last] + own[i + 1];
        for (int x = 1; x < last; ++x) sum[x] += own[i + x - 1] + own[i + x + 1];
        sum[last] += own[i + last - 1] + beside[1][i];
        Row::Map(block_of(out, block).data() + i) =
            Row::Map(block_of(diagonal, block).data() + i) * Row::Map(own + i) - sum;
      }
    }
  }

  /// Returns the Jacobi preconditioner. It is 0 beyond the lattice, so those nodes never change.
  [[nodiscard]] Eigen::ArrayXf preconditioner() const {
    Eigen::ArrayXf whole = diagonal;
    for (const Pull& pull : pulls)
      for (int k = 0; k < 8; ++k)
        whole[pull.nodes[k]] += pull.strength * pull.shares[k] * pull.shares[k];
    for (float& value : whole) value = value > 0 ? 1 / value : 0;
    return whole;
  }
};

/// Fills in one block of the Laplacian, and its residual with the grid's present values.
void set_up_block(const SparseGrid& grid, std::size_t block, const PoissonOptions& options,
                  PoissonMatrix& matrix, Eigen::ArrayXf& residual) {
  constexpr int table_face = 4;
  const Eigen::Array3i first = grid.blocks()[block] * block_side;
  const Eigen::Array3i& size = grid.lattice().size;
  for (int face = 0; face < 6; ++face)
    matrix.neighbours[block][face] = grid.find_block(grid.blocks()[block] + face_step(face));
  const NodeCube cube = grid.read(first - 1, block_side + 2);
  const std::array<int, 3> strides{1, cube.side, cube.side * cube.side};
  for_each_in_cube(block_side, [&](const Eigen::Array3i& offset) {
    const Eigen::Array3i node = first + offset;
    if ((node >= size).any()) return;
    const int centre = index_in_cube(cube.side, offset + 1);
    float weights = 0;
    float sum = 0;
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int step = face % 2 == 0 ? -1 : 1;
      if (node[axis] + step >= 0 && node[axis] + step < size[axis]) {
        weights += 1;
        sum += cube.values[centre + step * strides[axis]];
      } else if (face != table_face || !options.has_table) {
        weights += options.face_pull;
        sum += options.face_pull * outside_value;
      }
    }
    const int i = index_in_cube(block_side, offset);
    block_of(matrix.diagonal, block)[i] = weights;
    block_of(residual, block)[i] = sum - weights * cube.values[centre];
  });
}

/// Adds up a number for each block in a fixed order, so that the threads do not change the result.
double sum_over(std::size_t blocks, const std::function<float(std::size_t)>& term) {
  std::vector<float> terms(blocks);
  in_parallel(blocks, [&](std::size_t block) { terms[block] = term(block); });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

void conjugate_gradients(const PoissonMatrix& matrix, Eigen::ArrayXf& values,
                         Eigen::ArrayXf& residual, int iterations, const SweepStage& stage) {
  const std::size_t blocks = matrix.neighbours.size();
  const Eigen::ArrayXf scale = matrix.preconditioner();
  const auto error_of = [&](std::size_t b) {
    return (block_of(residual, b).square() * block_of(scale, b)).sum();
  };
  Eigen::ArrayXf direction = scale * residual;
  Eigen::ArrayXf product(values.size());
  double error = sum_over(blocks, error_of);
  const double small_error = converged * error;
  for (int iteration = 0; iteration < iterations && error > small_error; ++iteration) {
    stage.report(static_cast<double>(iteration) / iterations);
    matrix.multiply(direction, product);
    const double curvature = sum_over(blocks, [&](std::size_t b) {
      return (block_of(direction, b) * block_of(product, b)).sum();
    });
    if (!(curvature > 0)) return;
    const auto step = static_cast<float>(error / curvature);
    const double next_error = sum_over(blocks, [&](std::size_t b) {
      block_of(residual, b) -= step * block_of(product, b);
      return error_of(b);
    });
    const auto kept = static_cast<float>(next_error / error);
    in_parallel(blocks, [&](std::size_t b) {
      block_of(values, b) += step * block_of(direction, b);
      block_of(direction, b) =
          block_of(scale, b) * block_of(residual, b) + kept * block_of(direction, b);
    });
    error = next_error;
  }
}

}  // namespace

void solve_poisson(SparseGrid& grid, const std::vector<Sample>& samples,
                   const PoissonOptions& options, const SweepStage& stage) {
  const Eigen::Index node_count = grid.values().size();
  PoissonMatrix matrix{.neighbours = std::vector<std::array<int, 6>>(grid.blocks().size()),
                       .diagonal = Eigen::ArrayXf::Zero(node_count),
                       .pulls = pulls_of(grid, samples, options.screening)};
  if (options.is_coarse) weaken_where_normals_differ(matrix.pulls, samples, node_count);
  Eigen::ArrayXf residual = Eigen::ArrayXf::Zero(node_count);
  in_parallel(grid.blocks().size(), stage.part(0.1, 0.2),
              [&](std::size_t block) { set_up_block(grid, block, options, matrix, residual); });
  stage.report(0.2);
  add_divergence(grid, samples, residual);
  matrix.add_pulls(grid.values(), -1, residual);
  conjugate_gradients(matrix, grid.values(), residual, options.iterations, stage.part(0.3, 1));
}

}  // namespace rangeline::meshing
