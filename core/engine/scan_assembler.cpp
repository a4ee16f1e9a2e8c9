#include "core/engine/scan_assembler.hpp"

#include <algorithm>
#include <utility>

#include "core/rig/geometry.hpp"
#include "core/scan/guard.hpp"

namespace rangeline {
namespace {

/// Gives a live frame's stamp its age as of now.
void set_age(Stamp& stamp) {
  if (!stamp.live) return;
  stamp.age = std::chrono::round<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                            stamp.arrival);
}

Guard verdict_on(const LaserOutcome& outcome, const Settings& settings,
                 std::span<const Scan> earlier) {
  const Guard verdict =
      guard_verdict(outcome.scan, settings.guard_m.value(), settings.roi, earlier);
  if (verdict != Guard::clear || outcome.contested.empty()) return verdict;
  // A stripe that would be an obstacle if it were this laser's forbids `clear`.
  Scan worst_case = outcome.scan;
  for (const auto& [line, point] : outcome.contested) {
    Point& worst = worst_case.points[line];
    if (is_dangerous(point, *settings.guard_m) &&
        (!is_dangerous(worst, *settings.guard_m) || point.range_m < worst.range_m))
      worst = point;
  }
  return guard_verdict(worst_case, *settings.guard_m, settings.roi) == Guard::stop ? Guard::blind
                                                                                   : Guard::clear;
}

/// The entries of one line are adjacent.
int count_contested_lines(ContestedPoints contested) {
  int lines = 0;
  for (std::size_t i = 0; i < contested.size(); ++i)
    lines += i == 0 || contested[i].first != contested[i - 1].first ? 1 : 0;
  return lines;
}

/// Returns `stop` if either verdict is that, or else `blind` if either is that.
Guard graver_of(Guard a, Guard b) { return a == Guard::stop || b == Guard::clear ? a : b; }

void move_to_fixed_frame(Scan& scan) {
  if (scan.stamp.pose) return move_points(scan.points, to_isometry(*scan.stamp.pose));
  for (Point& point : scan.points) point.x_m = point.y_m = point.z_m = Point::unknown;
}

/// Returns the scan of all the lasers, except for Scan::lines.
Scan joined(const std::vector<LaserOutcome>& outcomes, const Stamp& stamp, const Rig& rig) {
  Scan all{stamp};
  set_age(all.stamp);
  std::size_t count = 0;
  for (const LaserOutcome& outcome : outcomes) count += outcome.scan.points.size();
  all.points.reserve(count);
  all.parts.reserve(outcomes.size());
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Scan& own = outcomes[i].scan;
    all.parts.push_back({rig.lasers[i].name, all.points.size(), own.lines, own.stamp, own.guard,
                         count_contested_lines(outcomes[i].contested)});
    all.points.insert(all.points.end(), own.points.begin(), own.points.end());
    for (Point& point : std::span(all.points).last(own.points.size()))
      point.laser = static_cast<std::uint8_t>(i);
    all.background_fits = all.background_fits && own.background_fits;
    if (own.guard) all.guard = graver_of(all.guard.value_or(Guard::clear), *own.guard);
  }
  return all;
}

}  // namespace

RigAndLasers::RigAndLasers(Rig rig) : whole(std::move(rig)) {
  for (std::size_t i = 0; i < whole.laser_count(); ++i) lasers.push_back(whole.of_laser(i));
}

void ScanAssembler::match_histories(const RigAndLasers& rig) {
  const auto name_of_laser = [&](std::size_t i) {
    return rig.whole.lasers.empty() ? std::string() : rig.whole.lasers[i].name;
  };
  bool is_unchanged = histories_.size() == rig.lasers.size();
  for (std::size_t i = 0; is_unchanged && i < histories_.size(); ++i) {
    is_unchanged =
        histories_[i].name == name_of_laser(i) && histories_[i].plane == rig.lasers[i].laser_plane;
  }
  if (is_unchanged) return;

  std::vector<LaserHistory> unclaimed = std::exchange(histories_, {});
  std::vector<std::optional<LaserHistory>> claimed(rig.lasers.size());
  for (const bool by_name : {true, false}) {
    for (std::size_t i = 0; i < claimed.size(); ++i) {
      const auto found = std::ranges::find_if(unclaimed, [&](const LaserHistory& history) {
        return by_name ? history.name == name_of_laser(i)
                       : history.plane == rig.lasers[i].laser_plane;
      });
      if (claimed[i] || found == unclaimed.end()) continue;
      claimed[i] = std::move(*found);
      unclaimed.erase(found);
    }
  }
  for (std::size_t i = 0; i < claimed.size(); ++i) {
    LaserHistory& history = histories_.emplace_back(std::move(claimed[i]).value_or(LaserHistory{}));
    history.name = name_of_laser(i);
    history.plane = rig.lasers[i].laser_plane;
  }
}

Scan ScanAssembler::assemble(std::vector<LaserOutcome> outcomes, const Stamp& stamp,
                             const RigAndLasers& rig) {
  match_histories(rig);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    Scan& scan = outcomes[i].scan;
    const Settings& settings = rig.lasers[i].settings;
    LaserHistory& history = histories_[i];
    set_age(scan.stamp);
    if (settings.guard_m) {
      scan.guard = verdict_on(outcomes[i], settings, history.earlier_scans);
      remember_for_guard(scan, history.earlier_scans);
    }
    if (settings.guard_m && settings.memory_s > 0) {
      scan.guard = graver_of(
          *scan.guard, history.memory.verdict_after(scan, rig.lasers[i], outcomes[i].contested));
    } else {
      history.memory = {};
    }
    if (settings.coordinates == Coordinates::fixed) move_to_fixed_frame(scan);
  }
  if (rig.whole.lasers.empty()) return std::move(outcomes.front().scan);
  Scan all = joined(outcomes, stamp, rig.whole);
  all.lines = joined_lines(all.parts);
  return all;
}

ScanAssembler::SharedLines ScanAssembler::joined_lines(const std::vector<ScanPart>& parts) {
  if (std::ranges::equal(parts, lines_by_laser_, {}, &ScanPart::lines)) return joined_lines_;
  lines_by_laser_.clear();
  std::vector<Segment> lines;
  for (const ScanPart& part : parts) {
    lines_by_laser_.push_back(part.lines);
    lines.insert(lines.end(), part.lines->begin(), part.lines->end());
  }
  if (!joined_lines_ || *joined_lines_ != lines)
    joined_lines_ = std::make_shared<const std::vector<Segment>>(std::move(lines));
  return joined_lines_;
}

}  // namespace rangeline
