#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "core/sweep/neighbours.hpp"
#include "core/sweep/work.hpp"
#include "rangeline/sweep.hpp"

/// The steps of make_mesh(). They work in the coordinates of upright_from_cloud().
namespace rangeline::meshing {

/// A point of the cloud, or the weighted mean of several.
struct Sample {
  Eigen::Vector3f position_m;
  Eigen::Vector3f normal;
  Eigen::Vector3f rgb = Eigen::Vector3f::Zero();
  /// At first this is the inverse variance, relative to a typical point's. After weigh_by_area(),
  /// it is the area in square metres that the sample stands for.
  float weight = 0;
  float reach_m = 0;         ///< How far from the sample that area extends.
  bool borders_gap = false;  ///< It ends at an unseen area.
};

struct Samples {
  std::vector<Sample> all;
  float median_sigma_m = 0;
};

inline constexpr int key_range = 1 << 19;

/// Returns a key for three whole coordinates of less than `key_range` in size. Its top four bits
/// are 0.
inline std::uint64_t key_of(const Eigen::Array3i& cell) {
  const auto field = [&](int axis) {
    return static_cast<std::uint64_t>(cell[axis] + key_range) << (20 * axis);
  };
  return field(0) | field(1) | field(2);
}

/// Leaves out the points that are under the table, or lack a finite position or a normal.
Samples samples_of(const Cloud& cloud);

/// Replaces the samples in each cube of a grid by their weighted mean. The two faces of a thin wall
/// stay apart. A mean of normals that differ is shorter than 1.
std::vector<Sample> merge_by_cell(const std::vector<Sample>& samples, float cell_m);

NeighbourSearch search_among(const std::vector<Sample>& samples);

/// Gives each sample its share of the surface's area, so that dense scan lines count no more than
/// sparse ones. Among neighbours, the more precise sample gets more. Isolated samples are removed.
/// `pitch_m` is the usual distance between samples.
void weigh_by_area(std::vector<Sample>& samples, float pitch_m, const SweepStage& stage);

}  // namespace rangeline::meshing
