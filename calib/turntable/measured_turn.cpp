#include "calib/turntable/measured_turn.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calib/model/report.hpp"

namespace rangeline::calib {

double span_deg(const std::vector<FrameAngle>& angles) {
  if (angles.empty()) return 0;
  const auto [least, most] = std::ranges::minmax(angles, {}, &FrameAngle::angle_deg);
  return most.angle_deg - least.angle_deg;
}

void require_enough_turn(const std::vector<FrameAngle>& angles) {
  constexpr double least_span_deg = 20;
  if (span_deg(angles) >= least_span_deg) return;
  throw Refusal(
      fmt::format("the table is seen to turn by only {:.0f}°, which does not fix its axis. Let it "
                  "turn by 90° or more, and best by a full turn.",
                  span_deg(angles)));
}

}  // namespace rangeline::calib
