#include "core/sweep/join/posed_profiles.hpp"

#include <algorithm>
#include <map>

#include "core/base/averages.hpp"
#include "core/sweep/statistics.hpp"
#include "core/sweep/work.hpp"

namespace rangeline::joining {
namespace {

/// Appends the distances between neighbouring points, and each point's distance from the chord
/// between its neighbours.
void measure_along(const std::vector<ProfilePoint>& points, std::vector<double>& spacings,
                   std::vector<double>& deviations) {
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const Eigen::Vector3f step = points[i].position_m - points[i - 1].position_m;
    const Eigen::Vector3f chord = points[i + 1].position_m - points[i - 1].position_m;
    spacings.push_back(chord.norm() / 2);
    deviations.push_back(step.cross(chord.normalized()).norm());
  }
}

/// Appends how far the motion between two profiles carries each point of the first.
void measure_across(const PosedProfile& profile, const PosedProfile& next,
                    std::vector<double>& spacings) {
  constexpr double standstill_m = 1e-7;
  for (const ProfilePoint& point : profile.points) {
    const Eigen::Vector3d at = point.position_m.cast<double>();
    const double moved_m = (next.cloud_from_optical * at - profile.cloud_from_optical * at).norm();
    if (moved_m > standstill_m) spacings.push_back(moved_m);
  }
}

}  // namespace

PosedProfiles posed_as_given(const SweepProfiles& collected) {
  PosedProfiles posed;
  for (const auto& profile : collected.profiles) {
    posed.push_back({.run = profile->run,
                     .laser = profile->laser,
                     .frame = profile->frame,
                     .sheet_normal = profile->sheet.normalized().cast<float>(),
                     .measured = profile->points,
                     .cloud_from_optical = profile->fixed_from_optical});
  }
  restore_points(posed);
  return posed;
}

void restore_points(PosedProfiles& profiles) {
  for (PosedProfile& profile : profiles) {
    profile.points.assign(profile.measured.begin(), profile.measured.end());
    std::erase_if(profile.points,
                  [](const ProfilePoint& point) { return !point.position_m.allFinite(); });
  }
}

std::size_t count_points(const PosedProfiles& profiles) {
  std::size_t count = 0;
  for (const PosedProfile& profile : profiles) count += profile.points.size();
  return count;
}

std::size_t remove_points(PosedProfiles& profiles,
                          const std::function<bool(std::size_t, std::size_t)>& unwanted) {
  const std::size_t before = count_points(profiles);
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    std::vector<ProfilePoint>& points = profiles[index].points;
    std::size_t kept = 0;
    for (std::size_t point = 0; point < points.size(); ++point)
      if (!unwanted(index, point)) points[kept++] = points[point];
    points.resize(kept);
  }
  return before - count_points(profiles);
}

std::vector<std::vector<std::size_t>> passes_of(const PosedProfiles& profiles) {
  std::map<std::array<std::size_t, 3>, std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    const PosedProfile& profile = profiles[index];
    if (!profile.points.empty())
      groups[{profile.run, profile.revolution, profile.laser}].push_back(index);
  }
  std::vector<std::vector<std::size_t>> passes;
  for (auto& [key, pass] : groups) passes.push_back(std::move(pass));
  return passes;
}

void number_strokes(PosedProfiles& profiles) {
  constexpr double jump_per_step = 15;
  constexpr std::size_t min_stroke_profiles = 10;
  const double jump_m = jump_per_step * measure_sampling(profiles).across_m;
  for (const std::vector<std::size_t>& pass : passes_of(profiles)) {
    std::size_t stroke = 0;
    for (std::size_t first = 0, i = 1; i < pass.size(); ++i) {
      const PosedProfile& before = profiles[pass[i - 1]];
      PosedProfile& profile = profiles[pass[i]];
      const Eigen::Vector3d at = before.points.front().position_m.cast<double>();
      if (i - first >= min_stroke_profiles && pass.size() - i >= min_stroke_profiles &&
          (profile.cloud_from_optical * at - before.cloud_from_optical * at).norm() > jump_m) {
        first = i;
        ++stroke;
      }
      profile.revolution = stroke;
    }
  }
}

float Sampling::voxel_m(double samples_per_pass) const {
  constexpr double min_voxel_m = 1e-6;
  constexpr double voxels_between_profiles = 3;
  constexpr double voxel_per_noise = 5;
  const double area_m2 = points_per_pass * along_m * across_m;
  return static_cast<float>(
      std::max({min_voxel_m, along_m, across_m / voxels_between_profiles, voxel_per_noise * noise_m,
                std::sqrt(area_m2 / samples_per_pass)}));
}

Sampling measure_sampling(const PosedProfiles& profiles) {
  constexpr std::size_t measured_points = 100'000;
  // A point's distance from the chord between its neighbours has 1.5 times the points' variance.
  const double deviation_per_noise = std::sqrt(1.5);
  const std::size_t stride = stride_for(count_points(profiles), measured_points);
  std::vector<double> along, across, deviations;
  std::size_t largest_pass = 0;
  for (const std::vector<std::size_t>& pass : passes_of(profiles)) {
    std::size_t points = 0;
    for (std::size_t i = 0; i < pass.size(); ++i) {
      const PosedProfile& profile = profiles[pass[i]];
      points += profile.points.size();
      if (i % stride != 0) continue;
      measure_along(profile.points, along, deviations);
      if (i + 1 < pass.size()) measure_across(profile, profiles[pass[i + 1]], across);
    }
    largest_pass = std::max(largest_pass, points);
  }
  return {.along_m = median(along),
          .across_m = median(across),
          .noise_m = robust_sigma(deviations) / deviation_per_noise,
          .points_per_pass = static_cast<double>(largest_pass)};
}

}  // namespace rangeline::joining
