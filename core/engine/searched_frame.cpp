#include "core/engine/searched_frame.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline {

using Eigen::Vector3f;

bool SearchedFrame::contains(const Point& point) const {
  const auto within = [](float at, int first, int last) {
    return at >= static_cast<float>(first) && at <= static_cast<float>(last);
  };
  const kernel::Box& roi = search_.roi;
  return within(step_of(point), search_.first_step, search_.end_step - 1) &&
         within(point.u_px, roi.x0, roi.x1) && within(point.v_px, roi.y0, roi.y1);
}

Vector3f SearchedFrame::added_light(float line, float step, float width_px) const {
  const float flank_px = 2 + 1.5F * width_px;
  const auto across = [&](float at) -> Vector3f {
    return (rgb(line - 1, at) + rgb(line, at) + rgb(line + 1, at)) / 3;
  };
  const Vector3f ground = (across(step - flank_px) + across(step + flank_px)) / 2;
  const Vector3f top = std::ranges::max(
      {across(step - 2), across(step - 1), across(step), across(step + 1), across(step + 2)}, {},
      [](const Vector3f& colour) { return colour.sum(); });
  return top - ground;
}

bool SearchedFrame::has_tint_of(const Point& known, float line, float step, double hue_deg,
                                float least_share) const {
  constexpr float noise_levels = 20;
  const Vector3f laser = colour_of_hue(hue_deg);
  const Vector3f tint_weights = (laser.array() - laser.mean()).matrix().normalized();
  const float flank_px = 2 + 1.5F * known.width_px;
  const auto ridge_at = [&](float own_line, float own_step) {
    const auto tint = [&](float away) { return rgb(own_line, own_step + away).dot(tint_weights); };
    return std::max({tint(-2), tint(-1), tint(0), tint(1), tint(2)}) -
           std::max(tint(-flank_px), tint(flank_px));
  };
  const float expected = ridge_at(line_of(known), step_of(known));
  return expected > noise_levels &&
         ridge_at(line, step) > std::max(least_share * expected, noise_levels);
}

Vector3f colour_of_hue(double hue_deg) {
  Vector3f colour;
  for (int channel = 0; channel < 3; ++channel)
    colour[channel] = static_cast<float>(
        std::clamp(2 - std::abs(std::remainder(hue_deg - 120 * channel, 360)) / 60, 0.0, 1.0));
  return colour;
}

const Point* ranged_point_near(std::span<const Point> points, std::ptrdiff_t from, int direction) {
  constexpr int most_lines = 8;
  for (int i = 0; i < most_lines && from >= 0 && from < std::ssize(points);
       ++i, from += direction) {
    if (!std::isnan(points[from].range_m)) return &points[from];
  }
  return nullptr;
}

}  // namespace rangeline
