#include "core/engine/searched_frame.hpp"

#include <algorithm>
#include <cmath>

#include "core/scan/stripe_evidence.hpp"

namespace rangeline {

using Eigen::Vector3f;

Eigen::AlignedBox2f SearchedFrame::searched_area(const kernel::Params& search) {
  Eigen::Vector2i first(search.roi.x0, search.roi.y0);
  Eigen::Vector2i last(search.roi.x1, search.roi.y1);
  if (search.by_rows != 0) {
    first.reverseInPlace();
    last.reverseInPlace();
  }
  first.y() = std::max(first.y(), search.first_step);
  last.y() = std::min(last.y(), search.end_step - 1);
  return {first.cast<float>(), last.cast<float>()};
}

Vector3f SearchedFrame::added_light(float line, float step, float width_px) const {
  const float flank_px = flank_distance_px(width_px);
  const auto mean_of_three_lines = [&](float at) -> Vector3f {
    return (rgb(line - 1, at) + rgb(line, at) + rgb(line + 1, at)) / 3;
  };
  const Vector3f base_level =
      (mean_of_three_lines(step - flank_px) + mean_of_three_lines(step + flank_px)) / 2;
  const Vector3f peak = std::ranges::max(
      {mean_of_three_lines(step - 2), mean_of_three_lines(step - 1), mean_of_three_lines(step),
       mean_of_three_lines(step + 1), mean_of_three_lines(step + 2)},
      {}, [](const Vector3f& colour) { return colour.sum(); });
  return peak - base_level;
}

bool SearchedFrame::has_tint_of(const Point& known, float line, float step, double hue_deg,
                                float min_share) const {
  constexpr float noise_levels = 20;
  const Vector3f laser = colour_of_hue(hue_deg);
  // Tint is the component of a colour along the laser's hue, with grey removed.
  const Vector3f tint_weights = (laser.array() - laser.mean()).matrix().normalized();
  const float flank_px = flank_distance_px(known.width_px);
  const auto ridge_at = [&](float at_line, float at_step) {
    const auto tint = [&](float away) { return rgb(at_line, at_step + away).dot(tint_weights); };
    return std::max({tint(-2), tint(-1), tint(0), tint(1), tint(2)}) -
           std::max(tint(-flank_px), tint(flank_px));
  };
  const float expected = ridge_at(line_of(known), step_of(known));
  return expected > noise_levels &&
         ridge_at(line, step) > std::max(min_share * expected, noise_levels);
}

Vector3f colour_of_hue(double hue_deg) {
  Vector3f colour;
  for (int channel = 0; channel < 3; ++channel)
    colour[channel] = static_cast<float>(
        std::clamp(2 - std::abs(std::remainder(hue_deg - 120 * channel, 360)) / 60, 0.0, 1.0));
  return colour;
}

const Point* ranged_point_near(std::span<const Point> points, std::ptrdiff_t from, int direction) {
  constexpr int max_lines = 8;
  for (int i = 0; i < max_lines && from >= 0 && from < std::ssize(points); ++i, from += direction) {
    if (!std::isnan(points[from].range_m)) return &points[from];
  }
  return nullptr;
}

}  // namespace rangeline
