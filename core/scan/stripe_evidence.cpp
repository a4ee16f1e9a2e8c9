#include "core/scan/stripe_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

bool is_found(const Point& point) { return !std::isnan(point.u_px); }

/// The colour that lies `offset_px` from a point along its scan line.
Eigen::Array3f colour_along(const Segment& line, const Point& point, float offset_px,
                            const PixelReader& pixels, Size size) {
  const Eigen::Vector2f along =
      Eigen::Vector2i(line.x1 - line.x0, line.y1 - line.y0).cast<float>().normalized();
  return pixels.rgb(std::clamp(static_cast<int>(std::lround(point.u_px + offset_px * along.x())), 0,
                               size.width - 1),
                    std::clamp(static_cast<int>(std::lround(point.v_px + offset_px * along.y())), 0,
                               size.height - 1));
}

bool is_added_light(const Point& point, const Segment& line, const PixelReader& pixels, Size size) {
  const auto colour_at = [&](float offset_px) {
    return colour_along(line, point, offset_px, pixels, size);
  };
  const float flank_px = 2 + 1.5F * point.width_px;
  const Eigen::Array3f added = colour_at(0) - colour_at(-flank_px).min(colour_at(flank_px));
  // Noise and subsampled colour can take this much from a channel that the laser does not light.
  constexpr float noise_levels = 4;
  constexpr float share_of_peak = 0.08F;
  return added.minCoeff() > -noise_levels - share_of_peak * added.maxCoeff();
}

/// The red, green and blue that the stripe adds to the ground, summed over a sample of its lines.
Eigen::Array3f light_of_stripe(const Scan& scan, const Frame& frame) {
  constexpr std::size_t enough_lines = 64;
  const PixelReader pixels(frame);
  Eigen::Array3f added = Eigen::Array3f::Zero();
  for (std::size_t i = 0; i < scan.points.size(); i += 1 + scan.points.size() / enough_lines) {
    const Point& point = scan.points[i];
    if (!is_found(point)) continue;
    const auto colour_at = [&](float offset_px) {
      return colour_along(scan.lines->at(i), point, offset_px, pixels, frame.size());
    };
    // The glow beside a white core counts as much as the core.
    const float reach_px = 2 + 1.5F * point.width_px;
    const Eigen::Array3f ground = (colour_at(-1.5F * reach_px) + colour_at(1.5F * reach_px)) / 2;
    constexpr int steps = 8;
    for (int step = -steps; step <= steps; ++step)
      added += colour_at(reach_px * static_cast<float>(step) / steps) - ground;
  }
  return added;
}

}  // namespace

double share_seen(const Scan& scan) {
  return static_cast<double>(std::ranges::count_if(scan.points, is_found)) /
         static_cast<double>(scan.points.size());
}

double share_of_added_light(const Scan& scan, const Frame& frame) {
  constexpr std::size_t enough_lines = 64;
  const PixelReader pixels(frame);
  double sampled = 0;
  double lit = 0;
  for (std::size_t i = 0; i < scan.points.size(); i += 1 + scan.points.size() / enough_lines) {
    ++sampled;
    if (is_found(scan.points[i]) &&
        is_added_light(scan.points[i], scan.lines->at(i), pixels, frame.size()))
      ++lit;
  }
  return lit / sampled;
}

std::optional<double> hue_of_stripe(const Scan& scan, const Frame& frame) {
  constexpr float least_tint_share = 0.12F;
  const Eigen::Array3f added = light_of_stripe(scan, frame);
  if (added.maxCoeff() - added.minCoeff() <= least_tint_share * added.maxCoeff())
    return std::nullopt;
  const double hue_rad =
      std::atan2(std::numbers::sqrt3 * (added[1] - added[2]), 2 * added[0] - added[1] - added[2]);
  return std::fmod(hue_rad * 180 / std::numbers::pi + 360, 360);
}

bool has_infrared_tint(const Scan& scan, const Frame& frame) {
  constexpr float least_blue_over_green = 1.03F;
  const Eigen::Array3f added = light_of_stripe(scan, frame);
  return added[2] > least_blue_over_green * added[1];
}

bool runs_like_a_stripe(const Scan& scan) {
  constexpr double least_share = 0.55;
  constexpr std::size_t shortest_run = 16;
  constexpr float sharpest_bend_px = 1;  // The second difference of three neighbouring points.
  const std::vector<Point>& points = scan.points;
  const auto goes_on = [&](std::size_t i) {
    return std::hypot(points[i].u_px - 2 * points[i - 1].u_px + points[i - 2].u_px,
                      points[i].v_px - 2 * points[i - 1].v_px + points[i - 2].v_px) <
           sharpest_bend_px;
  };
  std::size_t in_runs = 0;
  std::size_t run = 2;
  for (std::size_t i = 2; i <= points.size(); ++i) {
    if (i < points.size() && goes_on(i)) {
      ++run;
      continue;
    }
    if (run >= shortest_run) in_runs += run;
    run = 2;
  }
  return static_cast<double>(in_runs) >
         least_share * static_cast<double>(std::ranges::count_if(points, is_found));
}

}  // namespace rangeline
