#include "calib/guide/distance_check.hpp"

#include <cmath>

#include "calib/fit/bundle.hpp"
#include "calib/fit/statistics.hpp"

namespace rangeline::calib {

void DistanceCheck::see(const Scan& scan) {
  constexpr std::size_t remembered = 9;
  const std::optional<Point> centre = scan.centre();
  if (!centre || std::isnan(centre->z_m)) {
    recent_.clear();
    return;
  }
  recent_.push_back(*centre);
  if (recent_.size() > remembered) recent_.pop_front();
}

std::optional<DistanceCheck::Outcome> DistanceCheck::against(double known_m) const {
  if (recent_.empty()) return std::nullopt;
  std::vector<double> depths_m;
  for (const Point& point : recent_) depths_m.push_back(point.z_m);
  const double measured_m = median(depths_m);
  const double allowed_m = 3 * std::hypot(double{recent_.back().sigma_m}, tape_sigma_m(known_m));
  return Outcome{measured_m, measured_m - known_m, std::abs(measured_m - known_m) <= allowed_m};
}

}  // namespace rangeline::calib
