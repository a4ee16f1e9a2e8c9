#include "core/scan/obstacle_memory.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline {
namespace {

constexpr double memory_cell_m = 0.02;
/// A thin obstacle is confirmed by a point this near to it in one of the two previous scans.
constexpr double confirming_distance_m = 0.06;
/// A range must change by this much for the robot to count as approaching or leaving.
constexpr double noticeable_approach_m = 0.02;
/// The detector may miss an obstacle in one frame, so it must be shown to be gone for this long.
constexpr std::chrono::milliseconds min_gone_time(60);

/// The robot stands while its pose stays within these limits.
constexpr double max_standing_shift_m = 0.002;
constexpr double max_standing_turn_deg = 0.15;
/// An object has departed if a standing robot saw it for `steadily_seen_time`, and then saw past it
/// for `steadily_gone_time`. These times keep a low obstacle from counting as departed when the
/// sheet of light creeps or rocks over its top.
constexpr std::chrono::milliseconds steadily_seen_time(500);
constexpr std::chrono::milliseconds steadily_gone_time(1000);
/// When an object departs, the cells within `max_object_extent_m` that connect to it by gaps of up
/// to `max_object_gap_m` are forgotten too, such as the shins and shoes below where the stripe lit
/// a person.
constexpr double max_object_gap_m = 0.05;
constexpr double max_object_extent_m = 0.4;

/// Poses have jumped if they differ by more than a margin and a speed allow.
constexpr double jump_margin_m = 0.5;
constexpr double jump_speed_m_per_s = 5;
constexpr double jump_margin_deg = 45;
constexpr double jump_speed_deg_per_s = 360;
/// Poses were interrupted if none came for this long, and for this many of their usual intervals.
constexpr std::chrono::milliseconds min_interruption(250);
constexpr int min_interruption_intervals = 4;
/// Across an interruption, a change of pose within these limits is too small to matter.
constexpr double negligible_shift_m = 0.01;
constexpr double negligible_turn_deg = 0.5;

bool differ_by_more(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b, double shift_m,
                    double turn_deg) {
  return (a.translation() - b.translation()).norm() > shift_m ||
         Eigen::AngleAxisd(a.linear().transpose() * b.linear()).angle() >
             turn_deg * std::numbers::pi / 180;
}

SheetView::Hazard moved_by(const Eigen::Isometry3d& transform, SheetView::Hazard hazard) {
  hazard.position_m = transform * hazard.position_m;
  return hazard;
}

}  // namespace

Guard ObstacleMemory::verdict_after(const Scan& scan, const Rig& rig, ContestedPoints contested) {
  const Stamp& stamp = scan.stamp;
  if (!rig_ && !stamp.pose) return Guard::clear;
  if (now_ && stamp.time < now_->time) rewind_to(stamp.time);
  if (!stamp.pose) {
    pose_interval_ = {};
    const std::chrono::duration<double> memory(rig.settings.memory_s);
    return !cells_.empty() || (now_ && stamp.time - now_->time <= memory) ? Guard::blind
                                                                          : Guard::clear;
  }
  if (rig_) adapt_to(rig, stamp);
  if (!rig_ || !same_geometry(*rig_, rig) || rig_->motion != rig.motion) rig_ = rig;
  move_to(*stamp.pose, stamp.time);
  const SheetView view(scan, rig, contested);
  if (stamp.fault == FrameFault::none) {
    forget_what_is_gone(view);
    add_hazards(view, stamp);
  }
  return age_cells(view, rig.settings);
}

ObstacleMemory::CellKey ObstacleMemory::key_of(const SheetView::Hazard& hazard) {
  const auto index = [&](int axis) {
    return std::llround(hazard.position_m[axis] / memory_cell_m);
  };
  return {index(0), index(1), index(2), hazard.is_drop ? 1 : 0};
}

/// After a seek back or a loop, only what was known at that time stays.
void ObstacleMemory::rewind_to(Time time) {
  if (last_jump_ > time) {
    *this = {};
    return;
  }
  std::erase_if(cells_, [&](const auto& entry) { return entry.second.first_seen > time; });
  std::erase_if(earlier_, [&](const EarlierScan& scan) { return scan.stamp.time > time; });
  for (auto& [key, cell] : cells_) {
    cell.last_seen = std::min(cell.last_seen, time);
    cell.last_relevant = std::min(cell.last_relevant, time);
    cell.seen_standing_since = cell.gone_since = std::nullopt;
  }
  now_.reset();
}

/// The obstacles are still there after a change of the rig, so the cells stay.
void ObstacleMemory::adapt_to(const Rig& rig, const Stamp& stamp) {
  if (!same_geometry(*rig_, rig)) {
    // A frame that is ranged again replaces what it showed before.
    std::erase_if(cells_, [&](const auto& entry) { return entry.second.first_seen == stamp.time; });
    for (auto& [key, cell] : cells_) cell.seen_standing_since.reset();
  }
  // With a mounting the poses are the robot's, and without one they are the camera's.
  const bool changes_frame = rig_->mounting.has_value() != rig.mounting.has_value();
  if (changes_frame) {
    for (auto& [key, cell] : cells_) cell.heights_m = {-HUGE_VAL, HUGE_VAL};
    if (now_)
      now_->pose = now_->pose * posed_from_optical(*rig_) * posed_from_optical(rig).inverse();
  }
  if (now_ && (changes_frame || rig_->motion != rig.motion))
    absorb_jump(stamp.pose.value(), stamp.time);
}

void ObstacleMemory::absorb_jump(const Pose& pose, Time time) {
  memory_from_fixed_ = now_->pose * to_isometry(pose).inverse();
  last_jump_ = time;
}

void ObstacleMemory::add_moved_copies(const Eigen::Isometry3d& transform, Time time) {
  std::map<CellKey, Cell> copies;
  for (auto [key, cell] : cells_) {
    cell.hazard = cell.latest = moved_by(transform, cell.hazard);
    cell.first_seen = time;
    cell.is_doubtful = true;
    copies.emplace(key_of(cell.hazard), cell);
  }
  cells_.merge(copies);
}

void ObstacleMemory::move_to(const Pose& pose, Time time) {
  Eigen::Isometry3d place = memory_from_fixed_ * to_isometry(pose);
  if (now_) {
    const Time elapsed = time - now_->time;
    const double elapsed_s = std::chrono::duration<double>(elapsed).count();
    const bool was_interrupted =
        elapsed > min_interruption && elapsed > min_interruption_intervals * pose_interval_;
    if (differ_by_more(place, now_->pose, jump_margin_m + jump_speed_m_per_s * elapsed_s,
                       jump_margin_deg + jump_speed_deg_per_s * elapsed_s)) {
      // The odometry was reset or corrected, and the obstacles are still where they were relative
      // to the robot.
      absorb_jump(pose, time);
      place = now_->pose;
    } else if (was_interrupted &&
               differ_by_more(place, now_->pose, negligible_shift_m, negligible_turn_deg)) {
      // Either the robot has driven on, or it has stood while its odometry restarted. The poses
      // cannot tell which, so each obstacle is kept in both places.
      add_moved_copies(place * now_->pose.inverse(), time);
    }
    if (elapsed.count() > 0) pose_interval_ = elapsed;
  }
  now_ = {time, place};
  if (!differ_by_more(place, standing_pose_, max_standing_shift_m, max_standing_turn_deg)) return;
  standing_pose_ = place;
  for (auto& [key, cell] : cells_) cell.seen_standing_since.reset();
}

bool ObstacleMemory::was_seen_earlier(const SheetView::Cluster& cluster) const {
  return std::ranges::any_of(cluster.hazards, [&](const SheetView::Hazard& hazard) {
    const Eigen::Vector3d place_m = now_->pose * hazard.position_m;
    return std::ranges::any_of(earlier_, [&](const EarlierScan& scan) {
      return std::ranges::any_of(scan.hazards_m, [&](const Eigen::Vector3d& other_m) {
        return (other_m - place_m).squaredNorm() <= confirming_distance_m * confirming_distance_m;
      });
    });
  });
}

void ObstacleMemory::add_hazards(const SheetView& view, const Stamp& stamp) {
  // A frame that is ranged again must not confirm itself.
  std::erase_if(earlier_, [&](const EarlierScan& scan) {
    return scan.stamp.time == stamp.time && scan.stamp.pose == stamp.pose;
  });
  EarlierScan present{stamp};
  for (const SheetView::Cluster& cluster : view.clusters()) {
    const bool is_confirmed = cluster.is_wide || was_seen_earlier(cluster);
    for (const SheetView::Hazard& hazard : cluster.hazards) {
      present.hazards_m.push_back(now_->pose * hazard.position_m);
      if (is_confirmed) add_hazard(view, hazard, cluster.is_doubtful);
    }
  }
  earlier_.push_back(std::move(present));
  if (earlier_.size() > 2) earlier_.pop_front();
}

void ObstacleMemory::add_hazard(const SheetView& view, SheetView::Hazard hazard, bool is_doubtful) {
  const double range_m = view.bearing_of(hazard.position_m).range_m;
  hazard = moved_by(now_->pose, hazard);
  Cell& cell =
      cells_
          .try_emplace(key_of(hazard), Cell{.hazard = hazard,
                                            .first_seen = now_->time,
                                            .range_m = range_m,
                                            .latest = hazard,
                                            .heights_m = {hazard.height_m, hazard.height_m},
                                            .is_doubtful = is_doubtful})
          .first->second;
  if (view.lead_on_sheet_m(now_->pose.inverse() * cell.hazard.position_m) > 0) cell.hazard = hazard;
  cell.latest = hazard;
  cell.heights_m = {std::min(cell.heights_m.min, hazard.height_m),
                    std::max(cell.heights_m.max, hazard.height_m)};
  cell.is_doubtful = cell.is_doubtful && is_doubtful;
  cell.last_seen = cell.last_relevant = now_->time;
  cell.seen_standing_since = cell.seen_standing_since.value_or(now_->time);
  cell.gone_since.reset();
}

void ObstacleMemory::forget_what_is_gone(const SheetView& view) {
  const Eigen::Isometry3d to_rig = now_->pose.inverse();
  std::vector<CellKey> gone;
  std::vector<CellKey> departed;
  for (auto& [key, cell] : cells_) {
    // A standing robot consults the scan line on which it saw the cell. The cell may also hold an
    // earlier hazard, lower down, of which that line says nothing.
    const bool is_watched = cell.seen_standing_since.has_value();
    const bool was_seen_steadily = is_watched && !cell.hazard.is_drop &&
                                   cell.last_seen - *cell.seen_standing_since >= steadily_seen_time;
    const bool by_line =
        was_seen_steadily || (is_watched && cell.first_seen >= *cell.seen_standing_since);
    const std::optional<bool> is_gone =
        view.shows_gone(moved_by(to_rig, by_line ? cell.latest : cell.hazard), by_line);
    if (!is_gone) continue;
    if (!*is_gone) {
      cell.gone_since.reset();
      continue;
    }
    cell.gone_since = cell.gone_since.value_or(now_->time);
    if (now_->time - *cell.gone_since >= (was_seen_steadily ? steadily_gone_time : min_gone_time))
      (was_seen_steadily ? departed : gone).push_back(key);
  }
  for (const CellKey& key : gone) cells_.erase(key);
  for (const CellKey& key : departed) forget_departed_object(key);
}

void ObstacleMemory::forget_departed_object(const CellKey& start) {
  if (!cells_.contains(start)) return;
  const auto place_of = [&](const CellKey& key) { return cells_.at(key).hazard.position_m; };
  const Eigen::Vector3d start_m = place_of(start);
  std::vector<std::pair<CellKey, Eigen::Vector3d>> nearby;
  for (const auto& [key, cell] : cells_) {
    if (!cell.hazard.is_drop && (cell.hazard.position_m - start_m).norm() <= max_object_extent_m)
      nearby.emplace_back(key, cell.hazard.position_m);
  }
  // Those before `connected` are known to connect to the start.
  auto connected = std::partition(nearby.begin(), nearby.end(),
                                  [&](const auto& entry) { return entry.first == start; });
  for (auto member = nearby.begin(); member != connected; ++member) {
    // If a part of the object is still there, only the cell that was seen through is gone.
    if (now_->time - cells_.at(member->first).last_seen < steadily_seen_time) {
      const Cell& cell = cells_.at(start);
      if (cell.first_seen >= cell.seen_standing_since) cells_.erase(start);
      return;
    }
    connected = std::partition(connected, nearby.end(), [&](const auto& entry) {
      return (entry.second - member->second).norm() <= max_object_gap_m;
    });
  }
  for (auto member = nearby.begin(); member != connected; ++member) cells_.erase(member->first);
}

Guard ObstacleMemory::age_cells(const SheetView& view, const Settings& settings) {
  const Eigen::Isometry3d to_rig = now_->pose.inverse();
  const std::chrono::duration<double> memory(settings.memory_s);
  Guard verdict = Guard::clear;
  std::vector<std::pair<double, CellKey>> by_range;
  for (auto entry = cells_.begin(); entry != cells_.end();) {
    Cell& cell = entry->second;
    const SheetView::Bearing bearing = view.bearing_of(to_rig * cell.hazard.position_m);
    const bool has_changed = std::abs(bearing.range_m - cell.range_m) >= noticeable_approach_m;
    if (has_changed) {
      cell.is_approached = bearing.range_m < cell.range_m;
      cell.range_m = bearing.range_m;
    }
    const bool blocks = bearing.is_in_path && bearing.range_m <= settings.guard_m.value();
    // A cell that Settings::height_m has come to exclude is kept, since that setting may change
    // back.
    if (blocks && verdict != Guard::stop &&
        (cell.hazard.is_drop || view.is_obstacle_at(cell.heights_m)))
      verdict = cell.is_doubtful ? Guard::blind : Guard::stop;
    // A robot that pauses with the cell in its path is still approaching it.
    if (blocks || (cell.is_approached && (bearing.is_in_path || (bearing.is_ahead && has_changed))))
      cell.last_relevant = now_->time;
    if (now_->time - cell.last_relevant > memory) {
      entry = cells_.erase(entry);
      continue;
    }
    if (cells_.size() > max_cells)
      by_range.emplace_back(bearing.is_ahead ? bearing.range_m : HUGE_VAL, entry->first);
    ++entry;
  }
  if (cells_.size() > max_cells) {
    const auto first_dropped = by_range.begin() + max_cells;
    std::ranges::nth_element(by_range, first_dropped);
    for (auto far = first_dropped; far != by_range.end(); ++far) cells_.erase(far->second);
  }
  return verdict;
}

}  // namespace rangeline
