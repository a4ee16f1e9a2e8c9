#pragma once

#include "core/sweep/join/posed_profiles.hpp"
#include "core/sweep/neighbours.hpp"
#include "core/sweep/statistics.hpp"
#include "core/sweep/work.hpp"

namespace rangeline::joining {

/// The weighted mean of the points of one pass in one voxel, in the cloud's coordinates.
struct Sample {
  Eigen::Vector3f position_m = Eigen::Vector3f::Zero();
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  Eigen::Vector3f towards_camera = Eigen::Vector3f::Zero();
  Eigen::Vector3f sheet_normal = Eigen::Vector3f::Zero();
  float sigma_m = 0;  ///< That of a typical point in it.
  float turn_rad = 0;
  float reach_m = 0;      ///< The radius of the piece of surface for which it stands.
  float roughness_m = 0;  ///< How far it and its neighbours are from the best plane nearby.
  /// Its neighbours span a plane. Otherwise they lie on a line, and the normal is a guess.
  bool planar = false;
  bool interior = false;  ///< It is flat around it, with neighbours on all sides.
};

/// The surface that one pass saw. Each pass has its own, so that an error in the motion, which
/// separates the passes, does not disturb the normals.
struct Surface {
  std::size_t run = 0;
  std::size_t revolution = 0;
  std::vector<std::size_t> profiles;  ///< The indices of the pass's profiles.
  /// For each of those profiles, the index of each point's sample.
  std::vector<std::vector<std::uint32_t>> sample_of;
  std::vector<Sample> samples;
  NeighbourSearch search;  ///< Among the samples.
};

struct Surfaces {
  std::vector<Surface> passes;  ///< In the order of passes_of().
  float voxel_m = 0;
};

Surfaces sample_surfaces(const PosedProfiles& profiles, float voxel_m, const SweepStage& stage);

NeighbourSearch search_among(const std::vector<Sample>& samples);

/// Sets each sample's normal, and the members that follow `turn_rad`.
void estimate_normals(Surface& surface, float voxel_m, const SweepStage& stage);

}  // namespace rangeline::joining
