#include "calib/guide/distance_check.hpp"

#include <cmath>
#include <utility>

#include "calib/fit/bundle.hpp"
#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {

void DistanceCheck::see(const Scan& scan, const Rig& rig) {
  constexpr std::size_t most_scans = 9;
  constexpr std::chrono::milliseconds longest_gap{300};
  constexpr double largest_jump_share = 0.02;
  const std::chrono::microseconds since =
      scan.stamp.time - std::exchange(last_time_, scan.stamp.time);
  std::optional<Point> centre = scan.centre();
  if (!centre || since.count() <= 0 || since > longest_gap) recent_.clear();
  if (!centre) return;
  centre->z_m = static_cast<float>((optical_from_scan(rig) * position_of(*centre)).z());
  if (!recent_.empty() &&
      std::abs(centre->z_m - recent_.back().z_m) > largest_jump_share * centre->z_m)
    recent_.clear();
  recent_.push_back(*centre);
  if (recent_.size() > most_scans) recent_.pop_front();
}

std::optional<DistanceCheck::Outcome> DistanceCheck::against(double known_m) const {
  if (recent_.empty()) return std::nullopt;
  std::vector<double> depths_m;
  for (const Point& point : recent_) depths_m.push_back(point.z_m);
  const double measured_m = median(depths_m);
  const double allowed_m = 3 * std::hypot(double{recent_.back().sigma_m}, tape_sigma_m(known_m));
  return Outcome{measured_m, measured_m - known_m, recent_.back().sigma_m,
                 std::abs(measured_m - known_m) <= allowed_m};
}

}  // namespace rangeline::calib
