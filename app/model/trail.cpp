#include "app/model/trail.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rig/geometry.hpp"

namespace rangeline::ui {
namespace {

/// The smallest voxel as a fraction of the range of a grid's first point. That is about a pixel of
/// the view from above.
constexpr double smallest_voxel_per_range = 1.0 / 400;

std::chrono::microseconds memory_of(const Rig& rig) {
  return std::chrono::round<std::chrono::microseconds>(
      std::chrono::duration<double>(rig.settings.memory_s));
}

/// Without a `height` setting, the floor's points are `ok` like any others. A point then counts as
/// floor if its height is within its own noise, or within what a slightly wrong mounting would
/// give.
Trail::Kind trail_kind_of(const Point& point, double height_m, const Rig& rig) {
  if (point.status == Status::drop) return Trail::Kind::drop;
  if (point.status == Status::out_of_height) return Trail::Kind::floor;
  if (!rig.mounting || rig.settings.height_m) return Trail::Kind::obstacle;
  constexpr double mounting_error = 0.03;
  const double relative_error = std::fmax(mounting_error, 3 * point.sigma_m / point.range_m);
  return std::abs(height_m) < relative_error * rig.mounting->height_m ? Trail::Kind::floor
                                                                      : Trail::Kind::obstacle;
}

}  // namespace

void Trail::VoxelGrid::insert(const StoredPoint& point) {
  // The key holds the low 21 bits of each index. Voxels that share a key are two million apart.
  constexpr int bits = 21;
  std::uint64_t key = 0;
  for (const double coordinate_m : point.position_m) {
    const auto index = static_cast<std::uint64_t>(std::llround(coordinate_m / voxel_m));
    key = key << bits | (index & ((std::uint64_t{1} << bits) - 1));
  }
  const auto [stored, is_new] = points.try_emplace(key, point);
  if (!is_new && stored->second.time <= point.time) stored->second = point;
}

void Trail::VoxelGrid::resize_voxels(double factor) {
  voxel_m *= factor;
  for (const auto& [key, point] : std::exchange(points, {})) insert(point);
}

void Trail::add(const Scan& scan, const Rig& rig, std::size_t laser) {
  const Stamp& stamp = scan.stamp;
  if (rig.settings.memory_s <= 0) return clear();
  if (!stamp.pose || !rig.calibrated()) return;
  if (std::exchange(last_sequences_.at(laser), stamp.sequence) == stamp.sequence) {
    for (VoxelGrid& grid : grids_) {
      std::erase_if(grid.points, [&](const auto& entry) {
        return entry.second.sequence == stamp.sequence && entry.second.laser == laser;
      });
    }
  }
  // Removing visits every point, so it is done only a few times within the memory's length.
  if (stamp.time >= next_removal_) {
    remove_older_than(stamp.time - memory_of(rig));
    next_removal_ = stamp.time + memory_of(rig) / 8;
  }

  const Eigen::Isometry3d posed_from_scan = posed_from_optical(rig) * optical_from_scan(rig);
  const Eigen::Isometry3d fixed_from_posed = to_isometry(*stamp.pose);
  for (const Point& point : scan.points) {
    const Eigen::Vector3d posed = posed_from_scan * position_of(point);
    if (!posed.allFinite() || !(point.range_m > 0)) continue;
    const Kind kind = trail_kind_of(point, posed.z(), rig);
    VoxelGrid& grid = grids_.at(kind == Kind::floor ? 0 : 1);
    if (grid.voxel_m == 0)
      grid.voxel_m = grid.smallest_voxel_m = smallest_voxel_per_range * point.range_m;
    grid.insert({fixed_from_posed * posed, stamp.time, stamp.sequence, kind,
                 static_cast<std::uint8_t>(laser)});
    while (grid.points.size() > most_points_per_grid) grid.resize_voxels(2);
  }
}

void Trail::remove_older_than(std::chrono::microseconds time) {
  for (VoxelGrid& grid : grids_) {
    std::erase_if(grid.points, [&](const auto& entry) { return entry.second.time < time; });
    // Halving the voxels gives up to eight times as many points, so this cannot overflow the grid.
    if (grid.voxel_m > grid.smallest_voxel_m && 8 * grid.points.size() < most_points_per_grid)
      grid.resize_voxels(0.5);
  }
}

std::vector<Trail::Dot> Trail::seen_from(const Stamp& stamp, const Rig& rig) const {
  std::vector<Dot> dots;
  if (!stamp.pose || rig.settings.memory_s <= 0) return dots;
  const Eigen::Isometry3d scan_from_fixed =
      (to_isometry(*stamp.pose) * posed_from_optical(rig) * optical_from_scan(rig)).inverse();
  dots.reserve(size());
  for (const VoxelGrid& grid : grids_) {
    for (const auto& [key, point] : grid.points) {
      const double age =
          std::chrono::duration<double>(stamp.time - point.time).count() / rig.settings.memory_s;
      if (age < 0 || age > 1) continue;
      dots.push_back({(scan_from_fixed * point.position_m).cast<float>(), static_cast<float>(age),
                      point.kind, point.laser});
    }
  }
  return dots;
}

}  // namespace rangeline::ui
