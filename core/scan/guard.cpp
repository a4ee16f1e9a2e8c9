#include "core/scan/guard.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline {
namespace {

/// The narrowest obstacle that counts, measured along the stripe. Stray points come singly or in
/// pairs.
constexpr double min_obstacle_width_px = 3;
/// Two neighbouring points lie on one surface if the stripe shifts by at most this many pixels for
/// each pixel between their lines. This allows for the slope at the side of a pole.
constexpr double max_surface_slope = 3;
/// The guard is blind if the stripe is seen on less than this share of the scan lines.
constexpr double min_share_seen = 0.6;
/// The guard is also blind if one gap in the stripe spans more than this share of the scan lines.
/// The gap could hide something black, or something so near that its stripe is outside the picture.
constexpr double max_gap_share = 0.2;

/// An obstacle that is narrower than this must be confirmed by an earlier scan.
constexpr double wide_obstacle_px = 24;
/// The earlier scan may be at most this much older.
constexpr std::chrono::milliseconds max_confirmation_age(100);
/// The obstacle may have moved sideways by this share of the scan lines since the earlier scan.
constexpr double max_sideways_share = 0.04;
/// The obstacle's range may have changed by this share since the earlier scan.
constexpr double max_range_difference_share = 0.1;

/// It is several times as fast as std::hypot(), whose care for overflow pixels do not need.
double length_px(double x, double y) { return std::sqrt(x * x + y * y); }

/// Returns the distance from a scan line to its neighbour. It is measured between their midpoints,
/// since the lines of a fan are not parallel.
double line_pitch_px(const Scan& scan, std::size_t line) {
  const Segment& a = scan.lines->at(line);
  const Segment& b = scan.lines->at(line + 1 < scan.points.size() ? line + 1 : line - 1);
  return length_px(a.x0 + a.x1 - b.x0 - b.x1, a.y0 + a.y1 - b.y0 - b.y1) / 2;
}

/// Whether the line's bounding box overlaps the region.
bool may_cross_region(const Segment& line, const Region& roi) {
  return std::max(line.x0, line.x1) >= roi.x && std::min(line.x0, line.x1) < roi.x + roi.width &&
         std::max(line.y0, line.y1) >= roi.y && std::min(line.y0, line.y1) < roi.y + roi.height;
}

bool sees_enough_of_stripe(const Scan& scan, const std::optional<Region>& roi) {
  int watched = 0;
  int seen = 0;
  int gap = 0;
  int widest_gap = 0;
  for (std::size_t line = 0; line < scan.points.size(); ++line) {
    if (roi && !may_cross_region(scan.lines->at(line), *roi)) continue;
    const bool has_stripe = !std::isnan(scan.points[line].u_px);
    ++watched;
    seen += has_stripe ? 1 : 0;
    gap = has_stripe ? 0 : gap + 1;
    widest_gap = std::max(widest_gap, gap);
  }
  return seen > 0 && seen >= min_share_seen * watched && widest_gap <= max_gap_share * watched;
}

/// Whether `earlier` is recent enough, and saw enough, to confirm or deny an obstacle in `scan`.
bool can_confirm(const Scan& earlier, const Scan& scan) {
  const auto age = scan.stamp.time - earlier.stamp.time;
  return age.count() > 0 && age <= max_confirmation_age && earlier.guard != Guard::blind &&
         earlier.points.size() == scan.points.size();
}

/// Whether `earlier` has a point at about the line and range of `scan.points[line]`.
bool has_matching_point(const Scan& earlier, const Scan& scan, std::size_t line) {
  const std::size_t count = scan.points.size();
  const auto reach =
      static_cast<std::size_t>(std::ceil(max_sideways_share * static_cast<double>(count)));
  const float range_m = scan.points[line].range_m;
  for (std::size_t i = line - std::min(line, reach); i < std::min(line + reach + 1, count); ++i) {
    if (std::abs(earlier.points[i].range_m - range_m) <= max_range_difference_share * range_m)
      return true;
  }
  return false;
}

/// Whether the dangerous points on `lines` justify a stop: they are wide, an earlier scan shows
/// them too, or there is no recent scan to compare with.
bool is_confirmed(const Scan& scan, const std::vector<std::size_t>& lines,
                  std::span<const Scan> earlier) {
  if (scan.points.size() == 1 ||
      static_cast<double>(lines.size()) * line_pitch_px(scan, lines.front()) >= wide_obstacle_px)
    return true;
  bool has_recent_scan = false;
  for (const Scan& other : earlier) {
    if (!can_confirm(other, scan)) continue;
    has_recent_scan = true;
    if (std::ranges::any_of(
            lines, [&](std::size_t line) { return has_matching_point(other, scan, line); }))
      return true;
  }
  return !has_recent_scan;
}

}  // namespace

std::optional<double> dangerous_drop_m(const Rig& rig) {
  constexpr double default_drop_m = 0.05;
  if (rig.settings.drop_m) return rig.settings.drop_m;
  return rig.mounting && rig.mounting->height_m > 0 ? std::optional(default_drop_m) : std::nullopt;
}

bool is_dangerous(const Point& point, double reach_m) {
  const bool is_obstacle = point.status == Status::ok || point.status == Status::too_near;
  return point.status == Status::drop || (is_obstacle && point.range_m <= reach_m);
}

std::vector<LineCluster> clusters_of(const Scan& scan, const std::vector<bool>& flagged) {
  const std::vector<Point>& points = scan.points;
  // A pointer's single point has no neighbours to confirm it.
  if (points.size() == 1) return std::vector<LineCluster>(flagged[0] ? 1 : 0, {.lines = {0}});
  std::vector<LineCluster> kept;
  std::vector<std::size_t> cluster;
  double width_px = 0;
  const auto close_cluster = [&] {
    if (width_px >= min_obstacle_width_px) kept.push_back({cluster, width_px >= wide_obstacle_px});
    cluster.clear();
    width_px = 0;
  };
  for (std::size_t line = 0; line < points.size(); ++line) {
    if (!flagged[line]) continue;
    const double pitch_px = line_pitch_px(scan, line);
    if (!cluster.empty()) {
      const Point& previous = points[cluster.back()];
      const auto lines_apart = static_cast<double>(line - cluster.back());
      const double apart_px =
          length_px(points[line].u_px - previous.u_px, points[line].v_px - previous.v_px);
      // A cluster may skip one line, because speckle can remove a single point from a surface.
      if (lines_apart > 2 || apart_px > length_px(1, max_surface_slope) * lines_apart * pitch_px)
        close_cluster();
    }
    cluster.push_back(line);
    width_px += pitch_px;
  }
  close_cluster();
  return kept;
}

std::vector<std::size_t> without_strays(const Scan& scan, const std::vector<bool>& flagged) {
  std::vector<std::size_t> kept;
  for (const LineCluster& cluster : clusters_of(scan, flagged))
    kept.insert(kept.end(), cluster.lines.begin(), cluster.lines.end());
  return kept;
}

Guard guard_verdict(const Scan& scan, double reach_m, const std::optional<Region>& roi,
                    std::span<const Scan> earlier) {
  const auto is_hazard = [&](const Point& point) { return is_dangerous(point, reach_m); };
  if (std::ranges::any_of(scan.points, is_hazard)) {
    std::vector<bool> dangerous(scan.points.size());
    std::transform(scan.points.begin(), scan.points.end(), dangerous.begin(), is_hazard);
    const std::vector<std::size_t> lines = without_strays(scan, dangerous);
    if (!lines.empty() && is_confirmed(scan, lines, earlier)) return Guard::stop;
  }
  const bool is_stale = scan.stamp.age && *scan.stamp.age > guard_timeout;
  return is_stale || !sees_enough_of_stripe(scan, roi) ? Guard::blind : Guard::clear;
}

void remember_for_guard(const Scan& scan, std::vector<Scan>& earlier) {
  // The detector may miss a thin pole in one frame, so two scans are kept.
  if (earlier.size() < 2) return earlier.push_back(scan);
  std::swap(earlier.front(), earlier.back());
  earlier.back() = scan;  // This reuses the memory of the oldest scan.
}

}  // namespace rangeline
