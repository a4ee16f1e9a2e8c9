#include "core/sweep/join/sample_support.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/averages.hpp"
#include "core/sweep/join/overlap.hpp"

namespace rangeline::joining {
namespace {

void mark_stripes(const PosedProfiles& profiles, const Surface& surface, float jump_m,
                  std::vector<Support>& support) {
  constexpr std::size_t min_stripe_points = 4;
  for (std::size_t i = 0; i < surface.profiles.size(); ++i) {
    const std::vector<ProfilePoint>& points = profiles[surface.profiles[i]].points;
    for (std::size_t first = 0, end = 1; end <= points.size(); ++end) {
      if (end < points.size() &&
          (points[end].position_m - points[end - 1].position_m).norm() < jump_m)
        continue;
      if (end - first >= min_stripe_points)
        for (std::size_t j = first; j < end; ++j) support[surface.sample_of[i][j]].on_stripe = true;
      first = end;
    }
  }
}

/// Whether one of two samples lies roughly in the other's plane. Parallel layers do not.
bool continues(const Sample& a, const Sample& b) {
  constexpr float max_slope = 0.6F;
  const Eigen::Vector3f apart = a.position_m - b.position_m;
  return std::min(std::abs(apart.dot(a.normal)), std::abs(apart.dot(b.normal))) <=
         max_slope * apart.norm();
}

/// Returns for each sample the lowest index in its patch, by union-find.
std::vector<std::uint32_t> patch_roots(const Surface& surface, float link_m) {
  constexpr std::size_t neighbours = 10;
  const std::size_t count = surface.samples.size();
  std::vector<std::array<std::uint32_t, neighbours>> links(count);
  in_parallel(count, [&](std::size_t i) {
    std::array<float, neighbours> squared{};
    const std::size_t found =
        surface.search.nearest(surface.samples[i].position_m, links[i], squared);
    for (std::size_t k = 0; k < neighbours; ++k)
      if (k >= found || squared[k] > link_m * link_m ||
          !continues(surface.samples[i], surface.samples[links[i][k]]))
        links[i][k] = static_cast<std::uint32_t>(i);
  });
  std::vector<std::uint32_t> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  for (std::uint32_t i = 0; i < count; ++i) {
    for (const std::uint32_t other : links[i]) {
      const std::uint32_t a = root_of(i);
      const std::uint32_t b = root_of(other);
      parents[std::max(a, b)] = std::min(a, b);
    }
  }
  for (std::uint32_t i = 0; i < count; ++i) parents[i] = root_of(i);
  return parents;
}

void mark_patches(const Surface& surface, float link_m, const TablePlane& table,
                  std::vector<Support>& support) {
  const std::vector<std::uint32_t> roots = patch_roots(surface, link_m);
  const Eigen::Vector3d up(table.up.data());
  std::vector<Support> patches(roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const Sample& sample = surface.samples[i];
    Support& patch = patches[roots[i]];
    ++patch.patch_size;
    if (sample.interior) ++patch.patch_interior;
    patch.patch_top_m =
        std::max(patch.patch_top_m,
                 static_cast<float>(up.dot(sample.position_m.cast<double>()) - table.height_m));
  }
  std::vector<std::size_t> profile_counts(roots.size());
  std::vector<std::size_t> last_profile(roots.size(), surface.sample_of.size());
  for (std::size_t i = 0; i < surface.sample_of.size(); ++i) {
    for (const std::uint32_t sample : surface.sample_of[i])
      if (std::exchange(last_profile[roots[sample]], i) != i) ++profile_counts[roots[sample]];
  }
  for (std::size_t i = 0; i < roots.size(); ++i) {
    support[i] = patches[roots[i]];
    support[i].patch_in_one_profile = profile_counts[roots[i]] == 1;
  }
}

void mark_confirmed(const Surface& surface, const Surface& other,
                    const std::vector<Support>& of_other, const SupportLimits& limits,
                    std::vector<Support>& support) {
  constexpr float same_side_cos = 0.5F;
  in_parallel(support.size(), [&](std::size_t i) {
    if (support[i].confirmed) return;
    const Sample& sample = surface.samples[i];
    const std::uint32_t index = other.search.nearest(sample.position_m).index;
    const Sample& witness = other.samples[index];
    if (!of_other[index].on_stripe && witness.roughness_m > limits.roughness_m) return;
    const Eigen::Vector3f apart = sample.position_m - witness.position_m;
    const float height_m = std::abs(apart.dot(witness.normal));
    const bool over = lies_over(sample.position_m, witness);
    support[i].confirmed =
        apart.norm() < limits.margin_m ||
        (over && height_m < limits.margin_m && sample.normal.dot(witness.normal) > same_side_cos);
    if (over && witness.interior && height_m > limits.margin_m && height_m < limits.link_m &&
        witness.normal.dot(sample.towards_camera) > 0)
      support[i].disputed = true;
  });
}

}  // namespace

SupportLimits support_limits(const Surfaces& surfaces, const Sampling& sampling) {
  std::vector<double> roughness_m;
  for (const Surface& surface : surfaces.passes)
    for (const Sample& sample : surface.samples) roughness_m.push_back(sample.roughness_m);
  const double voxel_m = surfaces.voxel_m;
  // The steps allow for surfaces that are seen at a slant, where the points lie further apart.
  return {.jump_m = static_cast<float>(5 * sampling.along_m + 4 * sampling.noise_m),
          .link_m = static_cast<float>(std::max(3 * voxel_m, 2.5 * sampling.across_m)),
          .margin_m =
              static_cast<float>(std::max(0.7 * voxel_m, 2.5 * measure_gap(surfaces).value_or(0))),
          .roughness_m = static_cast<float>(std::max(voxel_m / 2, 4 * median(roughness_m)))};
}

std::vector<std::vector<Support>> measure_support(const PosedProfiles& profiles,
                                                  const Surfaces& surfaces,
                                                  const SupportLimits& limits,
                                                  const TablePlane& table) {
  std::vector<std::vector<Support>> support;
  for (const Surface& surface : surfaces.passes) {
    support.emplace_back(surface.samples.size());
    mark_patches(surface, limits.link_m, table, support.back());
    mark_stripes(profiles, surface, limits.jump_m, support.back());
  }
  for (const auto& [a, b] : pass_pairs(surfaces)) {
    mark_confirmed(surfaces.passes[a], surfaces.passes[b], support[b], limits, support[a]);
    mark_confirmed(surfaces.passes[b], surfaces.passes[a], support[a], limits, support[b]);
  }
  return support;
}

}  // namespace rangeline::joining
