#include <algorithm>
#include <cmath>

#include "core/sinks/sinks.hpp"

namespace rangeline {

std::array<std::uint8_t, 3> range_colour(double share) {
  // Evenly spaced colours, from yellow through green to blue, with linear blends between them.
  static constexpr std::array<std::array<double, 3>, 5> stops{
      {{255, 240, 60}, {150, 225, 80}, {40, 195, 150}, {30, 150, 210}, {70, 95, 235}}};
  const double place = std::fmin(std::fmax(share, 0), 1) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::array<std::uint8_t, 3> colour{};
  for (std::size_t c = 0; c < colour.size(); ++c) {
    colour[c] = static_cast<std::uint8_t>(std::lround(
        std::lerp(stops[below][c], stops[below + 1][c], place - static_cast<double>(below))));
  }
  return colour;
}

std::optional<Interval> legend_range(std::span<const Point> points) {
  double near_m = HUGE_VAL;
  double far_m = 0;
  for (const Point& point : points) {
    if (point.status != Status::ok || !std::isfinite(point.range_m)) continue;
    near_m = std::min<double>(near_m, point.range_m);
    far_m = std::max<double>(far_m, point.range_m);
  }
  if (far_m <= 0) return std::nullopt;
  // The colour map spans at least this share of the range. Stretched over nothing but the noise of
  // a flat target, it would make the target look rough.
  constexpr double min_span_share = 0.02;
  const double span_m = std::max(far_m - near_m, min_span_share * far_m);
  // Round outwards to a power of ten, or to half of that if the span is short.
  const double decade_m = std::pow(10, std::floor(std::log10(span_m)));
  const double step_m = span_m < 3 * decade_m ? decade_m / 2 : decade_m;
  const double min_m = std::floor(near_m / step_m) * step_m;
  return Interval{min_m, std::max(min_m + step_m, std::ceil(far_m / step_m) * step_m)};
}

}  // namespace rangeline
