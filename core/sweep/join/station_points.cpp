#include "core/sweep/join/station_points.hpp"

#include <algorithm>
#include <map>

#include "core/base/averages.hpp"

namespace rangeline::joining {
namespace {

/// Whether the stripe runs level from a point in one direction, which is 1 or -1.
bool runs_level(const std::vector<StationPoint>& points, std::ptrdiff_t from,
                std::ptrdiff_t direction, float length_m) {
  constexpr float max_slope = 0.25F;
  constexpr std::ptrdiff_t stride = 2;
  constexpr std::ptrdiff_t max_points = 64;
  for (std::ptrdiff_t offset = stride; offset <= max_points; offset += stride) {
    const std::ptrdiff_t to = from + direction * offset;
    if (to < 0 || to >= std::ssize(points)) break;
    const Eigen::Vector3f chord = points[to].position_m - points[from].position_m;
    if (chord.squaredNorm() > length_m * length_m)
      return std::abs(chord.z()) < max_slope * chord.norm();
  }
  return false;
}

std::vector<StationPoint> locate(const PosedProfile& profile, const Eigen::Isometry3f& to_table,
                                 float tolerance_m) {
  constexpr float behind_cos = -0.3F;
  std::vector<StationPoint> points;
  points.reserve(profile.points.size());
  for (const ProfilePoint& point : profile.points) {
    const Eigen::Vector3f at = to_table * point.position_m;
    const Eigen::Vector3f laser =
        to_table.linear() * towards_laser(-point.position_m, profile.sheet_normal);
    points.push_back(
        {.position_m = at, .behind = at.head<2>().normalized().dot(laser.head<2>()) < behind_cos});
  }
  for (std::ptrdiff_t i = 0; i < std::ssize(points); ++i) {
    points[i].level =
        runs_level(points, i, 1, 2 * tolerance_m) || runs_level(points, i, -1, 2 * tolerance_m);
  }
  return points;
}

/// Returns each profile's share of all the turning that its laser saw. Profiles that were taken
/// while the table stood still get none, since then everything is constant.
std::vector<float> turn_shares(const PosedProfiles& profiles) {
  constexpr double min_total_rad = revolution_rad / 3;
  std::vector<double> turns_rad(profiles.size());
  std::map<std::size_t, double> totals_rad;
  for (const std::vector<std::size_t>& pass : passes_of(profiles)) {
    std::vector<double> steps_rad;
    for (std::size_t i = 1; i < pass.size(); ++i)
      steps_rad.push_back(std::abs(profiles[pass[i]].turn_rad - profiles[pass[i - 1]].turn_rad));
    const double max_step_rad = 2 * std::max(mean(steps_rad), median(steps_rad));
    for (std::size_t i = 1; i < pass.size(); ++i) {
      turns_rad[pass[i]] = std::min(steps_rad[i - 1], max_step_rad);
      totals_rad[profiles[pass[i]].laser] += steps_rad[i - 1];
    }
  }
  std::vector<float> shares;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    shares.push_back(
        static_cast<float>(turns_rad[i] / std::max(totals_rad[profiles[i].laser], min_total_rad)));
  }
  return shares;
}

/// A point on one scan line of one laser.
struct Sighting {
  float range_m = 0;
  float turn_share = 0;
  StationPoint* point = nullptr;
};

void set_constancy(std::vector<Sighting>& line, float tolerance_per_range) {
  std::ranges::stable_sort(line, {}, &Sighting::range_m);
  std::size_t first = 0;
  std::size_t end = 0;
  double share = 0;
  for (const Sighting& sighting : line) {
    const float tolerance_m = tolerance_per_range * sighting.range_m;
    for (; end < line.size() && line[end].range_m <= sighting.range_m + tolerance_m; ++end)
      share += line[end].turn_share;
    for (; line[first].range_m < sighting.range_m - tolerance_m; ++first)
      share -= line[first].turn_share;
    sighting.point->constancy = static_cast<float>(share);
  }
}

}  // namespace

StationPoints station_points(const PosedProfiles& profiles, const TableMotion& motion) {
  constexpr float tolerance_per_range = 0.004F;
  const Eigen::Isometry3f to_table = motion.table_from_optical().cast<float>();
  StationPoints station{.profiles = std::vector<std::vector<StationPoint>>(profiles.size()),
                        .camera_m = to_table.translation(),
                        .tolerance_m = tolerance_per_range * to_table.translation().norm()};
  in_parallel(profiles.size(), [&](std::size_t i) {
    station.profiles[i] = locate(profiles[i], to_table, station.tolerance_m);
  });

  const std::vector<float> shares = turn_shares(profiles);
  std::map<std::size_t, std::vector<std::vector<Sighting>>> lines_by_laser;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    auto& lines = lines_by_laser[profiles[i].laser];
    for (std::size_t j = 0; j < profiles[i].points.size(); ++j) {
      const ProfilePoint& point = profiles[i].points[j];
      if (point.line >= lines.size()) lines.resize(point.line + 1);
      lines[point.line].push_back({point.position_m.norm(), shares[i], &station.profiles[i][j]});
    }
  }
  for (auto& entry : lines_by_laser) {
    in_parallel(entry.second.size(),
                [&](std::size_t line) { set_constancy(entry.second[line], tolerance_per_range); });
  }
  return station;
}

}  // namespace rangeline::joining
