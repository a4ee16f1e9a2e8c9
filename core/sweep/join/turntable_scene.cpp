#include "core/sweep/join/turntable_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/sweep/join/table_search.hpp"

namespace rangeline::joining {
namespace {

enum class Part : std::uint8_t { object, table, background };
using Parts = std::vector<std::vector<Part>>;

Part part_by_height(const StationPoint& point, const TableTop& table, float tolerance_m) {
  const double height = table.plane.height_of(point.position_m.cast<double>());
  if (table.points_m.empty()) return height < -tolerance_m ? Part::background : Part::object;
  // A table's stripe is level, so the limit can be generous there without cutting the object's
  // foot.
  double limit_m = table.plane.thickness_m();
  if (point.level) limit_m *= 2;
  if (point.level && point.is_static()) limit_m = std::max<double>(limit_m, tolerance_m / 2);
  return height < limit_m ? Part::table : Part::object;
}

/// A cylinder about the axis.
struct SweptCylinder {
  double radius_m = 0;
  double top_m = 0;
};

/// Whatever turns with the table comes round to the laser's side of the axis, and the background
/// never does. So the points on that side give the space that the object sweeps. `share` is the
/// share of the profiles that must fit into it, and points beyond `max_radius_m` do not count.
SweptCylinder swept_cylinder(const StationPoints& station, const Parts& parts, double share,
                             double max_radius_m) {
  constexpr double without_strays = 0.97;
  std::vector<double> radii_m, tops_m;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::vector<double> radii, heights;
    for (std::size_t j = 0; j < parts[i].size(); ++j) {
      const StationPoint& point = station.profiles[i][j];
      if (parts[i][j] != Part::object || point.behind || station.is_overhead(point) ||
          point.radius_m() > max_radius_m)
        continue;
      radii.push_back(point.radius_m());
      heights.push_back(point.position_m.z());
    }
    if (radii.empty()) continue;
    radii_m.push_back(quantile(radii, without_strays));
    tops_m.push_back(quantile(heights, without_strays));
  }
  return {quantile(radii_m, share), quantile(tops_m, share)};
}

void mark_background(const StationPoints& station, const std::optional<TableTop>& table,
                     bool whole_revolution, Parts& parts) {
  constexpr double usual_share = 0.9;
  constexpr double widest_share = 0.99;
  constexpr double top_margin_per_radius = 0.2;
  constexpr double static_margin = 1.1;
  constexpr double moving_margin = 1.3;
  const double margin_m = 3 * station.tolerance_m;
  const double distance_m = station.camera_m.norm();
  // Static things beside the table are background even on the laser's side, unless the object
  // reaches the table's edge and may overhang it.
  double free_radius_m = distance_m;
  if (table && table->radius_m > 0) {
    const SweptCylinder on_table = swept_cylinder(station, parts, usual_share, table->radius_m);
    if (on_table.radius_m > 0 && moving_margin * on_table.radius_m < table->radius_m)
      free_radius_m = std::min(distance_m, table->radius_m);
  }
  const SweptCylinder usual = swept_cylinder(station, parts, usual_share, free_radius_m);
  const SweptCylinder widest = swept_cylinder(station, parts, widest_share, distance_m);
  const auto is_background = [&](const StationPoint& point) {
    const double radius_m = point.radius_m();
    if (radius_m > distance_m || (radius_m > free_radius_m && point.is_static())) return true;
    if (point.may_be_static() && (point.behind || station.is_overhead(point))) {
      return radius_m > static_margin * usual.radius_m + margin_m ||
             point.position_m.z() > usual.top_m + top_margin_per_radius * usual.radius_m + margin_m;
    }
    return whole_revolution && point.behind &&
           radius_m > moving_margin * widest.radius_m + margin_m;
  };
  in_parallel(parts.size(), [&](std::size_t i) {
    for (std::size_t j = 0; j < parts[i].size(); ++j)
      if (parts[i][j] == Part::object && is_background(station.profiles[i][j]))
        parts[i][j] = Part::background;
  });
}

double lowest_object_m(const StationPoints& station, const Parts& parts) {
  std::vector<double> lowest_m;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    double lowest = std::numeric_limits<double>::infinity();
    for (std::size_t j = 0; j < parts[i].size(); ++j)
      if (parts[i][j] == Part::object)
        lowest = std::min<double>(lowest, station.profiles[i][j].position_m.z());
    if (std::isfinite(lowest)) lowest_m.push_back(lowest);
  }
  return quantile(lowest_m, 0.1);
}

double median_sigma_m(const PosedProfiles& profiles) {
  std::vector<double> sigmas_m;
  for (const PosedProfile& profile : profiles)
    for (const ProfilePoint& point : profile.points)
      if (std::isfinite(point.sigma_m)) sigmas_m.push_back(point.sigma_m);
  return quantile(std::move(sigmas_m), 0.5);
}

}  // namespace

TablePoints isolate_on_turntable(PosedProfiles& profiles, TableMotion& motion, SweepReport& report,
                                 const SweepStage& stage) {
  StationPoints station = station_points(profiles, motion);
  stage.report(0.4);
  std::optional<TableTop> table = find_table_top(station);
  if (!table) {
    StationPoints inverted = station_points(profiles, motion.upside_down());
    const std::optional<TableTop> other = find_table_top(inverted);
    if (other && other->touched && !other->points_m.empty()) {
      motion = motion.upside_down();
      station = std::move(inverted);
      table = other;
    }
  }
  stage.report(0.7);

  Parts parts(profiles.size());
  in_parallel(parts.size(), [&](std::size_t i) {
    for (const StationPoint& point : station.profiles[i])
      parts[i].push_back(table ? part_by_height(point, *table, station.tolerance_m) : Part::object);
  });
  mark_background(station, table, widest_turn_rad(profiles) > 0.9 * revolution_rad, parts);
  for (const std::vector<Part>& profile : parts) {
    report.table_points += std::ranges::count(profile, Part::table);
    report.background_points += std::ranges::count(profile, Part::background);
  }
  remove_points(profiles,
                [&](std::size_t i, std::size_t j) { return parts[i][j] != Part::object; });

  TablePoints found;
  if (!table) {
    motion.origin_m += lowest_object_m(station, parts) * motion.up;
    report.notes.emplace_back(
        "The table was not seen, and the object does not stand on the turntable's given point. The "
        "table is taken to be at the object's lowest points.");
    return found;
  }
  const Eigen::Isometry3d to_optical = motion.table_from_optical().inverse();
  for (const Eigen::Vector3d& point : table->points_m) found.points_m.push_back(to_optical * point);
  // The sigmas include systematic errors, which the scatter does not show. They are along the rays.
  found.sigma_m = std::max(table->plane.sigma_m,
                           median_sigma_m(profiles) * std::abs(station.camera_m.normalized().z()));
  const double height_m =
      -table->plane.height_of(Eigen::Vector3d::Zero()) / table->plane.normal.z();
  motion.origin_m += height_m * motion.up;
  if (!table->at_given_point) {
    report.notes.push_back(fmt::format(
        "A level surface {:.0f} mm across and {:.1f} mm {} the turntable's given point was removed "
        "as the table. If it belongs to the object, give the point where the axis meets the table.",
        2000 * table->radius_m, 1000 * std::abs(height_m), height_m > 0 ? "above" : "below"));
  }
  return found;
}

}  // namespace rangeline::joining
