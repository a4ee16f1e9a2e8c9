#include "core/sweep/join/support_plane.hpp"

#include <algorithm>

#include "core/sweep/join/planes.hpp"
#include "core/sweep/join/table_motion.hpp"

namespace rangeline::joining {
namespace {

using Positions = std::vector<Eigen::Vector3d>;

/// A large plane in the scene.
struct ScenePlane {
  FittedPlane plane;
  Positions samples_m;
};

Positions positions_of(const std::vector<Sample>& samples) {
  Positions positions;
  for (const Sample& sample : samples) positions.emplace_back(sample.position_m.cast<double>());
  return positions;
}

/// Returns the largest planes, by trying the tangent planes of evenly chosen samples.
std::vector<ScenePlane> large_planes(std::vector<Sample> left, double band_m) {
  constexpr std::size_t max_planes = 4;
  constexpr std::size_t trials = 100;
  constexpr double min_share = 0.08;
  constexpr double parallel_cos = 0.95;
  const std::size_t all = left.size();
  std::vector<ScenePlane> planes;
  while (planes.size() < max_planes && !left.empty()) {
    const auto lies_on = [&](const FittedPlane& plane, const Sample& sample) {
      return std::abs(plane.height_of(sample.position_m.cast<double>())) < band_m &&
             plane.normal.dot(sample.normal.cast<double>()) > parallel_cos;
    };
    FittedPlane best{left.front().normal.cast<double>(), left.front().position_m.cast<double>()};
    std::ptrdiff_t most = 0;
    for (std::size_t i = 0; i < left.size(); i += stride_for(left.size(), trials)) {
      const FittedPlane trial{left[i].normal.cast<double>(), left[i].position_m.cast<double>()};
      const auto count =
          std::ranges::count_if(left, [&](const Sample& s) { return lies_on(trial, s); });
      if (count <= most) continue;
      most = count;
      best = trial;
    }
    ScenePlane found{.plane = fit_plane(positions_of(left), best, band_m)};
    std::erase_if(left, [&](const Sample& sample) {
      if (!lies_on(found.plane, sample)) return false;
      found.samples_m.emplace_back(sample.position_m.cast<double>());
      return true;
    });
    if (share_of(found.samples_m.size(), all) < min_share) break;
    planes.push_back(std::move(found));
  }
  return planes;
}

/// Returns the interval that the points cover along a direction, without outliers.
std::pair<double, double> extent_along(const Positions& points_m,
                                       const Eigen::Vector3d& direction) {
  constexpr double outliers = 0.02;
  std::vector<double> along;
  for (const Eigen::Vector3d& point : points_m) along.push_back(direction.dot(point));
  return {quantile(along, outliers), quantile(along, 1 - outliers)};
}

/// Whether next to nothing lies closely behind a plane. A floor far below a table does not count.
bool bounds_scene(const ScenePlane& found, const Positions& scene_m, double band_m) {
  constexpr double max_share = 0.02;
  const auto [from, to] = extent_along(found.samples_m, found.plane.normal.unitOrthogonal());
  const auto behind =
      std::ranges::count_if(scene_m, [&, width_m = to - from](const Eigen::Vector3d& point) {
        const double depth = -found.plane.height_of(point);
        return depth > band_m && depth < 2 * width_m;
      });
  return share_of(behind, scene_m.size()) < max_share;
}

/// Whether a plane reaches beyond the object on two opposite sides, as a face of the object would
/// not.
bool surrounds(const ScenePlane& found, const Positions& object_m, double band_m) {
  constexpr std::size_t directions = 8;
  const Eigen::Vector3d& normal = found.plane.normal;
  for (std::size_t i = 0; i < directions; ++i) {
    const Eigen::Vector3d direction =
        Eigen::AngleAxisd(revolution_rad / 2 * share_of(i, directions), normal) *
        normal.unitOrthogonal();
    const auto [plane_from, plane_to] = extent_along(found.samples_m, direction);
    const auto [from, to] = extent_along(object_m, direction);
    if (plane_from < from - 2 * band_m && plane_to > to + 2 * band_m) return true;
  }
  return false;
}

/// Removes the points on and behind a plane. The samples are means, so the scatter of the points is
/// measured anew.
std::size_t remove_plane(PosedProfiles& profiles, FittedPlane& plane, double band_m) {
  constexpr std::size_t fitted_points = 50'000;
  const auto position = [&](std::size_t i, std::size_t j) -> Eigen::Vector3d {
    return profiles[i].cloud_from_optical * profiles[i].points[j].position_m.cast<double>();
  };
  const std::size_t stride = stride_for(count_points(profiles), fitted_points);
  Positions points_m;
  for (std::size_t i = 0; i < profiles.size(); ++i)
    for (std::size_t j = i % stride; j < profiles[i].points.size(); j += stride)
      points_m.push_back(position(i, j));
  plane = fit_plane(points_m, plane, band_m);
  return remove_points(profiles, [&](std::size_t i, std::size_t j) {
    // The plane is noisier where it is far away, dark or half in a shadow.
    const ProfilePoint& point = profiles[i].points[j];
    const Eigen::Vector3d ray =
        profiles[i].cloud_from_optical.linear() * point.position_m.normalized().cast<double>();
    const double noise_m = std::min(band_m, 3 * point.sigma_m * std::abs(ray.dot(plane.normal)));
    return plane.height_of(position(i, j)) < std::max(1.5 * plane.thickness_m(), noise_m);
  });
}

}  // namespace

std::optional<TablePlane> isolate_on_plane(PosedProfiles& profiles, SweepReport& report,
                                           const SweepStage& stage) {
  constexpr double samples_per_pass = 10'000;
  constexpr std::size_t max_samples = 20'000;
  constexpr std::size_t min_object_samples = 20;
  const Surfaces surfaces =
      sample_surfaces(profiles, measure_sampling(profiles).voxel_m(samples_per_pass), stage);
  const double band_m = surfaces.voxel_m;
  std::vector<Sample> samples;
  for (const Surface& surface : surfaces.passes) {
    const std::size_t stride =
        stride_for(surface.samples.size() * surfaces.passes.size(), max_samples);
    for (std::size_t i = 0; i < surface.samples.size(); i += stride)
      samples.push_back(surface.samples[i]);
  }

  std::vector<ScenePlane> planes = large_planes(samples, band_m);
  Positions object_m = positions_of(samples);
  std::erase_if(planes,
                [&](const ScenePlane& found) { return !bounds_scene(found, object_m, band_m); });
  std::erase_if(object_m, [&](const Eigen::Vector3d& point) {
    return std::ranges::any_of(planes, [&](const ScenePlane& found) {
      return found.plane.height_of(point) < std::max(band_m / 2, 2 * found.plane.thickness_m());
    });
  });
  if (object_m.size() < min_object_samples) return std::nullopt;
  std::erase_if(planes,
                [&](const ScenePlane& found) { return !surrounds(found, object_m, band_m); });
  if (planes.empty()) return std::nullopt;

  // The object lies on the plane that it comes nearest to.
  std::ranges::stable_sort(planes, {}, [&](const ScenePlane& found) {
    return extent_along(object_m, found.plane.normal).first -
           found.plane.normal.dot(found.plane.point_m);
  });
  FittedPlane& table = planes.front().plane;
  report.table_points += remove_plane(profiles, table, band_m);
  for (std::size_t i = 1; i < planes.size(); ++i)
    report.background_points += remove_plane(profiles, planes[i].plane, band_m);
  return TablePlane{{table.normal.x(), table.normal.y(), table.normal.z()},
                    table.normal.dot(table.point_m)};
}

}  // namespace rangeline::joining
