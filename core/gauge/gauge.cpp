#include "core/gauge/gauge.hpp"

#include <algorithm>
#include <cmath>

#include "core/gauge/scan_queries.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline {
namespace {

/// Whether two scans have the same scan lines. A laser pointer's single line moves with the spot,
/// so single lines always count as the same.
bool same_lines(const Scan& a, const Scan& b) {
  return a.points.size() == b.points.size() && (a.points.size() == 1 || a.lines == b.lines ||
                                                (a.lines && b.lines && *a.lines == *b.lines));
}

/// Whether two points of one scan line are close enough to be averaged. Averaging across a moving
/// edge would put a point in the air between two surfaces.
bool same_surface(const Point& a, const Point& b) {
  constexpr float max_jitter_px = 2;
  return b.status == a.status && std::abs(a.u_px - b.u_px) <= max_jitter_px &&
         std::abs(a.v_px - b.v_px) <= max_jitter_px;
}

/// Returns the mean of one scan line's points, over the scans that agree with the newest.
Point time_averaged_point(const std::deque<Scan>& scans, std::size_t line) {
  constexpr std::array members{&Point::u_px,        &Point::v_px,     &Point::x_m,
                               &Point::y_m,         &Point::z_m,      &Point::range_m,
                               &Point::bearing_rad, &Point::intensity};
  const Point& newest = scans.back().points[line];
  Point mean = newest;
  float count = 0;
  for (const Scan& scan : scans) {
    const Point& point = scan.points[line];
    if (!same_surface(newest, point)) continue;
    ++count;
    for (const auto member : members) mean.*member += (point.*member - mean.*member) / count;
  }
  return mean;
}

}  // namespace

void Gauge::add(const Scan& scan, const Rig& rig) {
  if (!recent_.empty()) {
    const std::int64_t last = recent_.back().stamp.sequence;
    if (!same_geometry(rig, rig_) || rig.settings.coordinates != rig_.settings.coordinates ||
        !same_lines(scan, recent_.back()) || scan.stamp.sequence < last) {
      clear();
    } else if (scan.stamp.sequence == last) {
      recent_.pop_back();
      history_.pop_back();
    }
  }
  rig_ = rig;
  recent_.push_back(scan);
  while (std::ssize(recent_) > rig.measuring.average_frames) recent_.pop_front();

  if (history_.size() == history_frames) history_.pop_front();
  std::vector<float>& values = history_.emplace_back(FrameValues{scan.stamp.time, {}}).by_line;
  values.reserve(scan.points.size());
  const bool rows = scans_rows(scan);
  for (const Point& point : scan.points) {
    values.push_back(static_cast<float>(value_of(point, rig.calibrated(), rows)));
  }
}

void Gauge::clear() {
  recent_.clear();
  history_.clear();
}

Scan Gauge::reading() const {
  if (recent_.empty()) return {};
  Scan scan = recent_.back();
  for (std::size_t line = 0; line < scan.points.size(); ++line) {
    scan.points[line] = time_averaged_point(recent_, line);
  }
  return scan;
}

LineHistory Gauge::history(int line) const {
  LineHistory history;
  if (history_.empty() || line >= std::ssize(history_.back().by_line)) return history;
  const double origin = zero_of_line(rig_, recent_.back(), line);

  for (const FrameValues& values : history_) {
    const double value = values.by_line[line] - origin;
    const std::chrono::duration<double> time = values.time - history_.back().time;
    history.samples.push_back({time.count(), value});
    if (!std::isnan(value)) history.spread.add(value);
  }
  return history;
}

}  // namespace rangeline
