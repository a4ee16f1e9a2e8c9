#include "core/sweep/join/free_space.hpp"

#include <algorithm>

#include "core/base/averages.hpp"
#include "core/sweep/statistics.hpp"
#include "core/sweep/work.hpp"

namespace rangeline::joining {
namespace {

using Fan = FreeSpace::Fan;

/// Keeps a ray only if the stripe goes on to both sides of it, and gives it the least of the three
/// depths. So no ray counts that merely grazes an edge.
std::vector<Fan::Ray> eroded(const std::vector<Fan::Ray>& rays, float bins_per_slope) {
  constexpr float max_bins_sideways = 4;
  std::vector<Fan::Ray> kept(rays.size());
  for (std::size_t i = 1; i + 1 < rays.size(); ++i) {
    const float sideways = std::max(std::abs(rays[i - 1].slope - rays[i].slope),
                                    std::abs(rays[i + 1].slope - rays[i].slope));
    if (sideways * bins_per_slope > max_bins_sideways) continue;
    kept[i] = {rays[i].slope,
               std::min({rays[i - 1].depth_m, rays[i].depth_m, rays[i + 1].depth_m})};
  }
  return kept;
}

Fan fan_of(const PosedProfile& profile) {
  constexpr double lines_per_bin = 1.25;
  constexpr float max_bins = 20'000;
  Eigen::Matrix3f to_fan = Eigen::Matrix3f::Identity();
  if (std::abs(profile.sheet_normal.y()) > std::abs(profile.sheet_normal.x()))
    to_fan << 0, -1, 0, 1, 0, 0, 0, 0, 1;
  Fan fan{.from_cloud = profile.cloud_from_optical.inverse().cast<float>()};
  fan.from_cloud.prerotate(to_fan);

  std::vector<Eigen::Vector3f> points;
  std::vector<float> along;
  std::vector<double> steps;
  for (const ProfilePoint& point : profile.measured) {
    if (!point.position_m.allFinite() || point.position_m.z() <= 0) continue;
    points.emplace_back(to_fan * point.position_m);
    along.push_back(points.back().y() / points.back().z());
    if (along.size() > 1) steps.push_back(std::abs(along.back() - along[along.size() - 2]));
  }
  const auto bin = static_cast<float>(lines_per_bin * median(steps));
  if (bin <= 0) return fan;
  const auto [first, last] = std::ranges::minmax(along);
  if (last - first > max_bins * bin) return fan;
  fan.bins_per_slope = 1 / bin;
  fan.first_bin = first * fan.bins_per_slope;
  std::vector<Fan::Ray> rays(static_cast<std::size_t>((last - first) * fan.bins_per_slope) + 1);
  for (std::size_t i = 0; i < points.size(); ++i) {
    Fan::Ray& ray = rays[static_cast<std::size_t>((along[i] - first) * fan.bins_per_slope)];
    if (ray.depth_m == 0 || points[i].z() < ray.depth_m)
      ray = {points[i].x() / points[i].z(), points[i].z()};
  }
  fan.rays = eroded(rays, fan.bins_per_slope);
  return fan;
}

/// Returns how far to the side of a point the fan passes, if it ends at least `depth_m` behind it.
std::optional<float> offset_from(const Fan& fan, const Eigen::Vector3f& point_m, float depth_m) {
  const Eigen::Vector3f at = fan.from_cloud.linear() * point_m + fan.from_cloud.translation();
  const float bin = at.y() / at.z() * fan.bins_per_slope - fan.first_bin;
  if (!(at.z() > 0 && bin >= 0 && bin < static_cast<float>(fan.rays.size()))) return std::nullopt;
  const Fan::Ray& ray = fan.rays[static_cast<std::size_t>(bin)];
  if (ray.depth_m < at.z() + depth_m) return std::nullopt;
  return ray.slope * at.z() - at.x();
}

}  // namespace

FreeSpace::FreeSpace(const PosedProfiles& profiles, const Limits& limits) : limits_(limits) {
  // This bounds the time for each point, however long the sweep is.
  constexpr std::size_t max_fans = 500;
  constexpr std::size_t max_passes = 8;
  auto passes = passes_of(profiles);
  passes.resize(std::min(passes.size(), max_passes));
  std::size_t count = 0;
  for (const std::vector<std::size_t>& pass : passes) count += pass.size();
  const std::size_t stride = stride_for(count, max_fans);
  for (const std::vector<std::size_t>& pass : passes) {
    std::vector<Fan>& fans = passes_.emplace_back(pass.size() / stride);
    in_parallel(fans.size(), [&](std::size_t i) { fans[i] = fan_of(profiles[pass[i * stride]]); });
  }
}

bool FreeSpace::contains(const Eigen::Vector3f& point_m) const {
  for (const std::vector<Fan>& fans : passes_) {
    bool unbroken = false;
    float previous = 0, leftmost = 0, rightmost = 0;
    for (const Fan& fan : fans) {
      const std::optional<float> offset = offset_from(fan, point_m, limits_.depth_m);
      if (offset) {
        if (!unbroken || std::abs(*offset - previous) > limits_.gap_m)
          leftmost = rightmost = *offset;
        leftmost = std::min(leftmost, *offset);
        rightmost = std::max(rightmost, *offset);
        if (std::min(-leftmost, rightmost) > limits_.clearance_m) return true;
        previous = *offset;
      }
      unbroken = offset.has_value();
    }
  }
  return false;
}

}  // namespace rangeline::joining
