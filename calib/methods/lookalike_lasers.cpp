#include "calib/methods/lookalike_lasers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline::calib {
namespace {

/// The share of one laser's samples that another laser could have drawn within `range_m`.
double share_within_reach(const Bundle& bundle, std::size_t own, std::size_t other,
                          Interval range_m) {
  std::vector<double> within;
  for (const Surface& board : bundle.surfaces) {
    for (const Pixel& pixel : board.stripes.at(own)) {
      const auto ray = unproject(bundle.optics.lens, pixel);
      if (!ray) continue;
      const double at_m = ray->norm() / bundle.optics.lasers.at(other).inverse_depth_on(*ray);
      within.push_back(at_m > range_m.min && at_m < range_m.max ? 1 : 0);
    }
  }
  return mean(within);
}

/// The ranges of two lasers' samples, widened a little.
Interval ranges_of_samples_m(const Bundle& bundle, std::size_t a, std::size_t b) {
  constexpr double margin_ratio = 1.05;
  Interval span_m{HUGE_VAL, 0};
  for (const Surface& board : bundle.surfaces) {
    for (const std::size_t laser : {a, b}) {
      for (const Pixel& pixel : board.stripes.at(laser)) {
        const auto ray = unproject(bundle.optics.lens, pixel);
        if (!ray) continue;
        const double range_m = ray->norm() / board.pose.plane().dot(*ray);
        span_m = {std::min(span_m.min, range_m / margin_ratio),
                  std::max(span_m.max, range_m * margin_ratio)};
      }
    }
  }
  return span_m;
}

}  // namespace

void advise_on_lookalikes(const Bundle& bundle, const std::vector<NamedLaser>& lasers,
                          Report& report) {
  constexpr double noticeable_share = 0.05;
  const Rig& rig = report.rig.value();
  for (std::size_t a = 0; a < lasers.size(); ++a) {
    for (std::size_t b = a + 1; b < lasers.size(); ++b) {
      const Settings first = rig.of_laser(a).settings;
      const Settings second = rig.of_laser(b).settings;
      const Eigen::Vector2d across_a = bundle.optics.lasers.at(a).plane.head<2>().normalized();
      const Eigen::Vector2d across_b = bundle.optics.lasers.at(b).plane.head<2>().normalized();
      const bool are_crosswise =
          is_upright(lasers[a].found.plane) != is_upright(lasers[b].found.plane) &&
          std::abs(across_a.dot(across_b)) < 0.5;
      const bool are_switched =
          !lasers[a].found.turn.empty() || (rig.lasers[a].strobe && rig.lasers[b].strobe);
      if (have_distinct_colours(first, second) || are_crosswise || are_switched) continue;
      const auto share_within = [&](Interval first_m, Interval second_m) {
        return (share_within_reach(bundle, a, b, second_m) +
                share_within_reach(bundle, b, a, first_m)) /
               2;
      };
      const Interval any{0, HUGE_VAL};
      const double share = share_within(first.range_m.value_or(any), second.range_m.value_or(any));
      if (share < noticeable_share) continue;
      const Interval span_m = ranges_of_samples_m(bundle, a, b);
      const std::string example =
          share_within(span_m, span_m) < noticeable_share
              ? fmt::format(" ({:.0f}mm:{:.0f}mm would do)", 1000 * span_m.min, 1000 * span_m.max)
              : "";
      report.advice.push_back(fmt::format(
          "If {} and {} are on together, they cannot always be told apart: on these boards, "
          "{:.0f}% of "
          "their points could be either's, and such lines may be 'ambiguous'. Limit --range to "
          "where "
          "only one stripe can appear{}, use lasers of two colours, or switch them in turn.",
          in_quotes(rig.lasers[a].name), in_quotes(rig.lasers[b].name), 100 * share, example));
    }
  }
}

}  // namespace rangeline::calib
