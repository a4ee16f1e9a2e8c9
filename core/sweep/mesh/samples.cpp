#include "core/sweep/mesh/samples.hpp"

#include <algorithm>
#include <utility>

#include "core/base/averages.hpp"
#include "core/sweep/mesh/table_frame.hpp"

namespace rangeline::meshing {
namespace {

/// A point's sigma counts as at least this share of the median, and at most this multiple of it. So
/// no single point outweighs its neighbourhood, and no weight vanishes.
constexpr float least_relative_sigma = 1.0F / 3;
constexpr float greatest_relative_sigma = 100;

float median_sigma_m(const Cloud& cloud) {
  std::vector<double> sigmas_m;
  for (const CloudPoint& point : cloud.points)
    if (point.sigma_m > 0 && std::isfinite(point.sigma_m)) sigmas_m.push_back(point.sigma_m);
  return static_cast<float>(median(std::move(sigmas_m)));
}

void add_to_mean(Sample& mean, const Sample& sample) {
  mean.weight += sample.weight;
  const float share = sample.weight / mean.weight;
  mean.position_m += share * (sample.position_m - mean.position_m);
  mean.normal += share * (sample.normal - mean.normal);
  mean.rgb += share * (sample.rgb - mean.rgb);
}

}  // namespace

Samples samples_of(const Cloud& cloud) {
  const Eigen::Isometry3f upright = upright_from_cloud(cloud.table).cast<float>();
  Samples samples{.median_sigma_m = median_sigma_m(cloud)};
  samples.all.reserve(cloud.points.size());
  for (const CloudPoint& point : cloud.points) {
    const Eigen::Vector3f at = upright * Eigen::Vector3f(point.position_m.data());
    const Eigen::Vector3f normal = upright.linear() * Eigen::Vector3f(point.normal.data());
    if (!at.allFinite() || !std::isnormal(normal.norm()) || (cloud.table && at.z() < 0)) continue;
    const float sigma = point.sigma_m > 0
                            ? std::clamp(point.sigma_m / samples.median_sigma_m,
                                         least_relative_sigma, greatest_relative_sigma)
                            : 1;
    samples.all.push_back({.position_m = at,
                           .normal = normal.normalized(),
                           .rgb = Eigen::Vector3f(point.rgb[0], point.rgb[1], point.rgb[2]),
                           .weight = 1 / (sigma * sigma)});
  }
  return samples;
}

std::vector<Sample> merge_by_cell(const std::vector<Sample>& samples, float cell_m) {
  std::vector<std::pair<std::uint64_t, std::size_t>> by_cell(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i)
    by_cell[i] = {key_of((samples[i].position_m / cell_m).array().floor().cast<int>()), i};
  std::ranges::sort(by_cell);

  std::vector<Sample> merged;
  std::size_t first_of_cell = 0;
  for (std::size_t i = 0; i < by_cell.size(); ++i) {
    if (i > 0 && by_cell[i].first != by_cell[i - 1].first) first_of_cell = merged.size();
    const Sample& sample = samples[by_cell[i].second];
    std::size_t face = first_of_cell;
    while (face < merged.size() && merged[face].normal.dot(sample.normal) <= 0) ++face;
    if (face == merged.size())
      merged.push_back(sample);
    else
      add_to_mean(merged[face], sample);
  }
  return merged;
}

NeighbourSearch search_among(const std::vector<Sample>& samples) {
  std::vector<Eigen::Vector3f> positions_m;
  positions_m.reserve(samples.size());
  for (const Sample& sample : samples) positions_m.push_back(sample.position_m);
  return NeighbourSearch(std::move(positions_m));
}

}  // namespace rangeline::meshing
