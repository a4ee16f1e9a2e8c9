#include "core/sweep/join/surface.hpp"

#include <unordered_map>

#include "core/base/angles.hpp"

namespace rangeline::joining {
namespace {

/// Sums over the points in a voxel, each weighted by its inverse variance.
struct VoxelSums {
  Eigen::Vector3d position_m = Eigen::Vector3d::Zero();
  double turn_rad = 0;
  double weight = 0;
  double count = 0;
  const PosedProfile* first = nullptr;

  void add(const Eigen::Vector3d& at, float sigma_m, const PosedProfile& profile) {
    constexpr double min_sigma_m = 1e-6;
    const double sigma = std::isfinite(sigma_m) ? std::max<double>(sigma_m, min_sigma_m) : 1;
    const double point_weight = 1 / (sigma * sigma);
    position_m += point_weight * at;
    turn_rad += point_weight * profile.turn_rad;
    weight += point_weight;
    ++count;
    if (first == nullptr) first = &profile;
  }

  [[nodiscard]] Sample mean() const {
    const Eigen::Vector3d at = position_m / weight;
    const Eigen::Isometry3d& pose = first->cloud_from_optical;
    return {.position_m = at.cast<float>(),
            .towards_camera = (pose.translation() - at).normalized().cast<float>(),
            .sheet_normal = pose.linear().cast<float>() * first->sheet_normal,
            .sigma_m = static_cast<float>(std::sqrt(count / weight)),
            .turn_rad = static_cast<float>(turn_rad / weight)};
  }
};

std::uint64_t voxel_key(const Eigen::Vector3d& in_voxels) {
  constexpr unsigned bits = 21;
  std::uint64_t key = 0;
  for (const double coordinate : {in_voxels.x(), in_voxels.y(), in_voxels.z()})
    key = key << bits | (static_cast<std::uint64_t>(std::llrint(coordinate)) & ((1U << bits) - 1));
  return key;
}

Surface sample_pass(const PosedProfiles& profiles, std::vector<std::size_t> pass, float voxel_m) {
  // Only points that were seen from about the same direction share a sample. That keeps apart the
  // two sides of a thin wall, and the two ends of a revolution.
  constexpr double max_turn_rad = 25 * rad_per_deg;
  std::unordered_map<std::uint64_t, std::uint32_t> voxels;
  std::vector<VoxelSums> sums;
  std::vector<std::vector<std::uint32_t>> sample_of;
  Eigen::Quaterniond first_view(profiles[pass.front()].cloud_from_optical.linear());
  for (const std::size_t index : pass) {
    const PosedProfile& profile = profiles[index];
    const Eigen::Quaterniond view(profile.cloud_from_optical.linear());
    if (view.angularDistance(first_view) > max_turn_rad) {
      voxels.clear();
      first_view = view;
    }
    sample_of.emplace_back().reserve(profile.points.size());
    for (const ProfilePoint& point : profile.points) {
      const Eigen::Vector3d at = profile.cloud_from_optical * point.position_m.cast<double>();
      const auto [voxel, is_new] =
          voxels.try_emplace(voxel_key(at / voxel_m), static_cast<std::uint32_t>(sums.size()));
      if (is_new) sums.emplace_back();
      sums[voxel->second].add(at, point.sigma_m, profile);
      sample_of.back().push_back(voxel->second);
    }
  }
  std::vector<Sample> samples;
  samples.reserve(sums.size());
  for (const VoxelSums& voxel : sums) samples.push_back(voxel.mean());
  NeighbourSearch search = search_among(samples);
  const PosedProfile& first = profiles[pass.front()];
  return {first.run,          first.revolution, std::move(pass), std::move(sample_of),
          std::move(samples), std::move(search)};
}

}  // namespace

NeighbourSearch search_among(const std::vector<Sample>& samples) {
  std::vector<Eigen::Vector3f> positions;
  positions.reserve(samples.size());
  for (const Sample& sample : samples) positions.push_back(sample.position_m);
  return NeighbourSearch(std::move(positions));
}

Surfaces sample_surfaces(const PosedProfiles& profiles, float voxel_m, const SweepStage& stage) {
  Surfaces surfaces{.voxel_m = voxel_m};
  const auto passes = passes_of(profiles);
  for (std::size_t index = 0; index < passes.size(); ++index) {
    surfaces.passes.push_back(sample_pass(profiles, passes[index], voxel_m));
    estimate_normals(surfaces.passes.back(), voxel_m, stage.step(index, passes.size()));
  }
  return surfaces;
}

}  // namespace rangeline::joining
