#include "core/sweep/join/table_search.hpp"

#include <algorithm>

#include "core/base/angles.hpp"

namespace rangeline::joining {
namespace {

// "The given point" is the point on the axis that the rig gives. It is the origin here, and z is
// up.

/// How far a calibrated table's height may be off, in units of StationPoints::tolerance_m.
constexpr double height_error = 3;
/// Fewer points than this share of the object's may be strays.
constexpr double negligible_share = 0.02;

/// Returns the nearly level plane with the most points within a band, by a Hough transform.
FittedPlane fullest_level(const std::vector<Eigen::Vector3d>& points_m, double band_m) {
  constexpr int tilt_steps = 4;
  constexpr double tilt_step_rad = 0.75 * rad_per_deg;
  constexpr double penalty_per_step = 0.02;
  FittedPlane best{Eigen::Vector3d::UnitZ(), points_m.front()};
  double best_votes = 0;
  std::vector<double> heights_m(points_m.size());
  for (int x = -tilt_steps; x <= tilt_steps; ++x) {
    for (int y = -tilt_steps; y <= tilt_steps; ++y) {
      const Eigen::Vector3d normal =
          Eigen::Vector3d(x * tilt_step_rad, y * tilt_step_rad, 1).normalized();
      std::ranges::transform(points_m, heights_m.begin(),
                             [&](const Eigen::Vector3d& point) { return normal.dot(point); });
      std::ranges::sort(heights_m);
      const double weight = 1 - penalty_per_step * std::hypot(x, y);
      for (std::size_t first = 0, last = 0; last < heights_m.size(); ++last) {
        while (heights_m[first] < heights_m[last] - band_m) ++first;
        const double votes = weight * static_cast<double>(last - first + 1);
        if (votes <= best_votes) continue;
        best_votes = votes;
        best = {normal, heights_m[(first + last) / 2] * normal};
      }
    }
  }
  return best;
}

/// Returns the static level planes that the camera sees from above, the highest first.
std::vector<TableTop> lit_levels(const std::vector<StationPoint>& points,
                                 const StationPoints& station) {
  constexpr std::size_t max_levels = 6;
  constexpr std::size_t max_votes = 1500;
  constexpr std::size_t min_points = 20;
  constexpr double min_width = 3;  // In tolerances.
  const double band_m = station.tolerance_m;
  const auto is_candidate = [&](const StationPoint& point) {
    return point.level && point.may_be_static() && !station.is_overhead(point);
  };
  const std::size_t stride = stride_for(std::ranges::count_if(points, is_candidate), max_votes);
  std::vector<Eigen::Vector3d> left_m;
  std::size_t seen = 0;
  for (const StationPoint& point : points)
    if (is_candidate(point) && seen++ % stride == 0)
      left_m.emplace_back(point.position_m.cast<double>());

  std::vector<TableTop> levels;
  for (std::size_t round = 0; round < max_levels && left_m.size() >= min_points; ++round) {
    TableTop level{.plane = fit_plane(left_m, fullest_level(left_m, band_m), band_m)};
    std::vector<double> radii_m;
    std::erase_if(left_m, [&](const Eigen::Vector3d& point) {
      const double height = std::abs(level.plane.height_of(point));
      if (height < level.plane.thickness_m()) {
        level.points_m.push_back(point);
        radii_m.push_back(point.head<2>().norm());
      }
      return height < std::max(band_m / 2, level.plane.thickness_m());
    });
    level.radius_m = quantile(radii_m, 0.98);
    level.at_given_point =
        std::abs(level.plane.height_of(Eigen::Vector3d::Zero())) < height_error * band_m;
    if (radii_m.size() >= min_points &&
        quantile(radii_m, 0.9) - quantile(radii_m, 0.1) > min_width * band_m)
      levels.push_back(std::move(level));
  }
  std::ranges::sort(levels, {}, [](const TableTop& level) {
    return level.plane.height_of(Eigen::Vector3d::Zero());
  });
  return levels;
}

/// What the laser lights over and under a plane, on its own side of the axis.
struct Surroundings {
  std::vector<double> heights_over_m;
  std::vector<double> radii_over_m;
  std::size_t under = 0;
  std::vector<Eigen::Vector3f> steep_under_m;
  std::size_t moving_under = 0;

  [[nodiscard]] bool is_negligible(std::size_t count) const {
    return share_of(count, std::max<std::size_t>(heights_over_m.size(), 1)) < negligible_share;
  }
  /// Returns the heights above the given point of the steep points under the plane, out to a
  /// radius.
  [[nodiscard]] std::vector<double> wall_heights_within(double radius_m) const {
    std::vector<double> heights_m;
    for (const Eigen::Vector3f& point : steep_under_m)
      if (point.head<2>().norm() < radius_m) heights_m.push_back(point.z());
    return heights_m;
  }
  /// Whether the lowest points over the plane are within this share of the object's height of it.
  [[nodiscard]] bool reaches_down(double share, double tolerance_m) const {
    return !heights_over_m.empty() &&
           quantile(heights_over_m, 0.002) < share * quantile(heights_over_m, 0.99) + tolerance_m;
  }
};

Surroundings surroundings_of(const FittedPlane& plane, double depth_m,
                             const std::vector<StationPoint>& points,
                             const StationPoints& station) {
  Surroundings around;
  for (const StationPoint& point : points) {
    if (point.behind || station.is_overhead(point)) continue;
    const double height = plane.height_of(point.position_m.cast<double>());
    if (height > 2 * plane.thickness_m()) {
      around.heights_over_m.push_back(height);
      around.radii_over_m.push_back(point.radius_m());
    } else if (height < -depth_m) {
      ++around.under;
      if (!point.level) around.steep_under_m.push_back(point.position_m);
      if (!point.is_static()) ++around.moving_under;
    }
  }
  return around;
}

/// Tells the table from a level face of the object. The table has the object over it, and either
/// nothing under it or only its own rim and the floor.
bool could_be_table(const TableTop& level, const Surroundings& around, std::size_t points,
                    double distance_m) {
  constexpr double min_radius_per_distance = 0.12;
  constexpr double min_radius_per_object = 1.25;
  constexpr double min_object_share = 0.005;
  constexpr double max_rim_share = 0.25;
  const bool large = level.radius_m > min_radius_per_distance * distance_m;
  if (share_of(around.heights_over_m.size(), points) < min_object_share) {
    // The table may be empty, or this is the object's top.
    return large && level.at_given_point && share_of(around.under, points) < max_rim_share &&
           share_of(around.moving_under, points) < negligible_share;
  }
  const bool wide = level.radius_m > min_radius_per_object * quantile(around.radii_over_m, 0.98);
  if (around.is_negligible(around.under)) return true;
  if (around.is_negligible(around.moving_under)) return large && (wide || level.at_given_point);
  return large && wide && level.at_given_point;
}

/// A wide, round object with a flat top looks just like a table with its rim. It is an object if
/// its side ends near the given point, and much nearer to that than its top is.
bool stands_near_given_point(const TableTop& level, const Surroundings& around,
                             double tolerance_m) {
  constexpr std::size_t min_side_points = 20;
  constexpr double max_foot_error = 10;  // In tolerances.
  const std::vector<double> side_m = around.wall_heights_within(level.radius_m + 3 * tolerance_m);
  const double top_m = -level.plane.height_of(Eigen::Vector3d::Zero());
  return side_m.size() >= min_side_points &&
         std::abs(quantile(side_m, 0.02)) < std::min(top_m / 2, max_foot_error * tolerance_m);
}

/// Returns a table at the given point, if the object ends there.
std::optional<TableTop> unlit_table(const std::vector<StationPoint>& points,
                                    const StationPoints& station) {
  // A camera that looks down does not see the lowest part of a rounded object.
  constexpr double hidden_share = 0.1;
  const FittedPlane plane{Eigen::Vector3d::UnitZ(), Eigen::Vector3d::Zero()};
  const Surroundings around = surroundings_of(plane, station.tolerance_m / 2, points, station);
  const double radius_m = quantile(around.radii_over_m, 0.98) + station.tolerance_m;
  const std::size_t under_object = around.wall_heights_within(radius_m).size();
  if (!around.reaches_down(hidden_share, station.tolerance_m) ||
      !around.is_negligible(4 * under_object))
    return std::nullopt;
  return TableTop{.plane = plane, .at_given_point = true, .touched = true};
}

}  // namespace

std::optional<TableTop> find_table_top(const StationPoints& station) {
  constexpr std::size_t max_profiles = 100;
  constexpr double touching_share = 0.25;
  std::vector<StationPoint> points;
  // An odd stride takes the profiles of two lasers in turn.
  const std::size_t stride = stride_for(station.profiles.size(), max_profiles) | 1U;
  for (std::size_t i = 0; i < station.profiles.size(); i += stride)
    points.insert(points.end(), station.profiles[i].begin(), station.profiles[i].end());

  std::vector<TableTop> tables;
  for (TableTop& level : lit_levels(points, station)) {
    const double depth_m = std::max<double>(station.tolerance_m, level.plane.thickness_m());
    const Surroundings around = surroundings_of(level.plane, depth_m, points, station);
    level.touched = around.reaches_down(touching_share, station.tolerance_m);
    if (could_be_table(level, around, points.size(), station.camera_m.norm()) &&
        !stands_near_given_point(level, around, station.tolerance_m))
      tables.push_back(std::move(level));
  }
  // Of several planes near the given point, the upper ones belong to a flat object.
  const auto given = std::find_if(tables.rbegin(), tables.rend(),
                                  [](const TableTop& table) { return table.at_given_point; });
  if (given != tables.rend()) return *given;
  // If the object stands on the given point, a lit plane elsewhere is the floor around a black
  // table, or a face of the object.
  if (std::optional<TableTop> unlit = unlit_table(points, station)) return unlit;
  if (tables.empty()) return std::nullopt;
  return tables.front();
}

}  // namespace rangeline::joining
