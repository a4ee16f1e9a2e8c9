#include "core/scan/stripe_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

bool has_pixel_position(const Point& point) { return !std::isnan(point.u_px); }

/// Returns about 64 evenly spaced scan lines, which are enough to judge the stripe's colour.
std::vector<std::size_t> sampled_lines(const Scan& scan) {
  constexpr std::size_t enough_lines = 64;
  std::vector<std::size_t> lines;
  for (std::size_t i = 0; i < scan.points.size(); i += 1 + scan.points.size() / enough_lines)
    lines.push_back(i);
  return lines;
}

/// Returns the colour of the pixel that lies `offset_px` from a point along its scan line.
Eigen::Array3f colour_along(const Segment& line, const Point& point, float offset_px,
                            const PixelReader& pixels, Size size) {
  const Eigen::Vector2f along =
      Eigen::Vector2i(line.x1 - line.x0, line.y1 - line.y0).cast<float>().normalized();
  return pixels.rgb(std::clamp(static_cast<int>(std::lround(point.u_px + offset_px * along.x())), 0,
                               size.width - 1),
                    std::clamp(static_cast<int>(std::lround(point.v_px + offset_px * along.y())), 0,
                               size.height - 1));
}

/// Whether no channel is clearly darker at the point than on both of the stripe's flanks.
bool is_added_light(const Point& point, const Segment& line, const PixelReader& pixels, Size size) {
  const auto colour_at = [&](float offset_px) {
    return colour_along(line, point, offset_px, pixels, size);
  };
  const float flank_px = flank_distance_px(point.width_px);
  const Eigen::Array3f added = colour_at(0) - colour_at(-flank_px).min(colour_at(flank_px));
  // Noise and chroma subsampling can darken a channel that the laser does not light. Allow for a
  // fixed number of levels, plus a share of the brightest channel.
  constexpr float noise_levels = 4;
  constexpr float share_of_peak = 0.08F;
  return added.minCoeff() > -noise_levels - share_of_peak * added.maxCoeff();
}

/// Returns the red, green and blue that the stripe adds to the surface, summed over the sampled
/// lines. Only the proportions of the three are meaningful.
Eigen::Array3f light_of_stripe(const Scan& scan, const Frame& frame) {
  const PixelReader pixels(frame);
  Eigen::Array3f added = Eigen::Array3f::Zero();
  for (const std::size_t i : sampled_lines(scan)) {
    const Point& point = scan.points[i];
    if (!has_pixel_position(point)) continue;
    const auto colour_at = [&](float offset_px) {
      return colour_along(scan.lines->at(i), point, offset_px, pixels, frame.size());
    };
    // Sum over the whole profile, since only the glow shows the colour if the core is clipped.
    const float reach_px = flank_distance_px(point.width_px);
    const Eigen::Array3f base_level =
        (colour_at(-1.5F * reach_px) + colour_at(1.5F * reach_px)) / 2;
    constexpr int steps = 8;
    for (int step = -steps; step <= steps; ++step)
      added += colour_at(reach_px * static_cast<float>(step) / steps) - base_level;
  }
  return added;
}

}  // namespace

double share_seen(const Scan& scan) {
  return static_cast<double>(std::ranges::count_if(scan.points, has_pixel_position)) /
         static_cast<double>(scan.points.size());
}

double share_of_added_light(const Scan& scan, const Frame& frame) {
  const PixelReader pixels(frame);
  const std::vector<std::size_t> lines = sampled_lines(scan);
  const auto lit = std::ranges::count_if(lines, [&](std::size_t i) {
    return has_pixel_position(scan.points[i]) &&
           is_added_light(scan.points[i], scan.lines->at(i), pixels, frame.size());
  });
  return static_cast<double>(lit) / static_cast<double>(lines.size());
}

std::optional<double> hue_of_stripe(const Scan& scan, const Frame& frame) {
  constexpr float min_tint_share = 0.12F;
  const Eigen::Array3f added = light_of_stripe(scan, frame);
  if (added.maxCoeff() - added.minCoeff() <= min_tint_share * added.maxCoeff()) return std::nullopt;
  const double hue_rad =
      std::atan2(std::numbers::sqrt3 * (added[1] - added[2]), 2 * added[0] - added[1] - added[2]);
  return std::fmod(hue_rad * 180 / std::numbers::pi + 360, 360);
}

bool has_infrared_tint(const Scan& scan, const Frame& frame) {
  constexpr float min_blue_over_green = 1.03F;
  const Eigen::Array3f added = light_of_stripe(scan, frame);
  return added[2] > min_blue_over_green * added[1];
}

bool runs_like_a_stripe(const Scan& scan) {
  constexpr double min_share_in_runs = 0.55;
  constexpr std::size_t min_run_lines = 16;
  constexpr float max_bend_px = 1;  // The second difference of three neighbouring points.
  const std::vector<Point>& points = scan.points;
  const auto is_smooth_at = [&](std::size_t i) {
    return std::hypot(points[i].u_px - 2 * points[i - 1].u_px + points[i - 2].u_px,
                      points[i].v_px - 2 * points[i - 1].v_px + points[i - 2].v_px) < max_bend_px;
  };
  std::size_t in_runs = 0;
  std::size_t run = 2;
  for (std::size_t i = 2; i <= points.size(); ++i) {
    if (i < points.size() && is_smooth_at(i)) {
      ++run;
      continue;
    }
    if (run >= min_run_lines) in_runs += run;
    run = 2;
  }
  return static_cast<double>(in_runs) >
         min_share_in_runs * static_cast<double>(std::ranges::count_if(points, has_pixel_position));
}

}  // namespace rangeline
