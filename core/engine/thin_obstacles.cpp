#include "core/engine/thin_obstacles.hpp"

#include <algorithm>
#include <cmath>

#include "core/rig/geometry.hpp"
#include "kernels/thresholds.h"

namespace rangeline {
namespace {

using Eigen::Vector3f;

/// Wider gaps are ignored, since the detector finds a wider obstacle by itself.
constexpr int max_shadow_lines = 16;
/// Up to this many lines may lack a point merely because they straddle a step in depth.
constexpr int max_straddling_lines = 3;
/// A less probable point counts as part of a gap, because blur fills a narrow shadow with such
/// points.
constexpr float min_sure_probability = 0.7F;
/// At most this many gaps are examined, which limits the time that a fragmented stripe costs.
constexpr int max_shadows = 32;
/// A spot needs this share of the stripe's contrast. The obstacle is nearer than the surface behind
/// it, so its spot is seldom much fainter.
constexpr float min_contrast_share = 0.5F;
/// The stripe and the spot both need this contrast, in 8-bit levels.
constexpr float min_contrast_levels = 25;
/// A spot must be this many times as bright as the stripe, or else nearly clipped. Paint is seldom
/// as bright as the stripe, while the laser on something nearer is brighter.
constexpr float min_level_ratio = 1.3F;
/// The search may miss a spot's middle by a pixel, and see only this share of its level.
constexpr float off_centre_share = 0.7F;
/// The colours on both sides of a spot may differ by this share of the spot's contrast.
constexpr float max_flank_difference_share = 0.3F;
/// A spot ends where it falls below this share of its peak.
constexpr float spot_edge_share = 0.35F;
/// The laser's position within its sheet is not calibrated, so a spot is also sought this many
/// lines to each side of the ray.
constexpr int ray_slack_lines = 3;
/// The uncertainty of a spot's centre. It is large because a spot spans few lines.
constexpr float spot_sigma_px = 0.3F;

/// A position in the search's coordinates, in pixels.
struct LineAndStep {
  float line;
  float step;
};

/// Returns positions about 2 pixels apart along the image of the laser ray that would have hit
/// `shadow`. They start at the shadow, and run towards the laser until they leave the searched
/// area.
std::vector<LineAndStep> ray_towards_laser(const Point& shadow, const SearchedFrame& frame,
                                           const Rig& rig, Size frame_size) {
  const std::optional<Eigen::Vector3d> end = PointLocator(rig, frame_size)(shadow);
  const Lens lens = effective_lens(rig, frame_size).value();
  const Eigen::Vector3d sheet = sheet_of(rig);
  // The laser is assumed to sit at the point of its sheet that is nearest to the lens.
  const Eigen::Vector3d laser = sheet / sheet.squaredNorm();
  std::vector<LineAndStep> positions;
  if (!end || end->z() <= laser.z()) return positions;
  // Equal steps in inverse depth are about equal steps in the picture.
  const double inverse_step = 2 / (lens.fx_px * laser.norm());
  for (int i = 0; i < std::max(frame_size.width, frame_size.height); ++i) {
    const double z_m = 1 / (1 / end->z() + i * inverse_step);
    const double share = (z_m - laser.z()) / (end->z() - laser.z());
    const Eigen::Vector2f pixel = project(lens, laser + share * (*end - laser)).cast<float>();
    const Point point{.u_px = pixel.x(), .v_px = pixel.y()};
    if (share <= 0 || !frame.contains(point)) break;
    positions.push_back({frame.line_of(point), frame.step_of(point)});
  }
  return positions;
}

/// Measures spots of the stripe's colour. A pixel's level is its component along that colour, and
/// its contrast is its level above two flanks on the same scan line.
class SpotMeter {
 public:
  SpotMeter(const SearchedFrame& frame, const Vector3f& colour, float spot_width_px)
      : frame_(frame), colour_(colour.normalized()), flank_px_(std::round(3 + 2 * spot_width_px)) {}

  [[nodiscard]] float flank_px() const { return flank_px_; }

  [[nodiscard]] float level(LineAndStep at) const {
    return frame_.rgb(at.line, at.step).dot(colour_);
  }
  /// The brighter flank is used, so that a step edge does not look like a peak.
  [[nodiscard]] float base_level(LineAndStep at) const {
    return std::max(level({at.line, at.step - flank_px_}), level({at.line, at.step + flank_px_}));
  }
  [[nodiscard]] float contrast(LineAndStep at) const { return level(at) - base_level(at); }

  /// Returns the position of greatest contrast on or beside the ray, leaving out the start of the
  /// ray, where the stripe itself lies. Returns nothing unless some position has more than
  /// `min_contrast`, and a channel of at least `min_level`.
  [[nodiscard]] std::optional<LineAndStep> best_on_ray(std::span<const LineAndStep> ray,
                                                       float min_contrast, float min_level) const {
    for (const LineAndStep& on_ray : ray) frame_.prefetch(on_ray.line, on_ray.step);
    std::optional<LineAndStep> best;
    for (const LineAndStep& on_ray : ray) {
      if (std::abs(on_ray.step - ray.front().step) < flank_px_ / 2) continue;
      for (const int aside : {0, -ray_slack_lines, ray_slack_lines}) {
        const LineAndStep at{std::round(on_ray.line) + static_cast<float>(aside),
                             std::round(on_ray.step)};
        if (frame_.rgb(at.line, at.step).maxCoeff() < min_level) continue;
        if (const float own = contrast(at); own > min_contrast) {
          min_contrast = own;
          best = at;
        }
      }
    }
    return best;
  }

  /// Returns the centroid and the full width at half maximum of the ridge at `at`, along its line.
  [[nodiscard]] std::pair<float, float> centre_and_width(LineAndStep at) const {
    const float half = base_level(at) + contrast(at) / 2;
    float weight = 0;
    float moment = 0;
    float width_px = 0;
    for (int away = -static_cast<int>(flank_px_); away <= static_cast<int>(flank_px_); ++away) {
      const float above =
          std::max(level({at.line, at.step + static_cast<float>(away)}) - half, 0.0F);
      weight += above;
      moment += above * static_cast<float>(away);
      width_px += above > 0 ? 1 : 0;
    }
    return {at.step + moment / weight, width_px};
  }

 private:
  const SearchedFrame& frame_;
  Vector3f colour_;
  float flank_px_;
};

/// Whether light is clearly stronger in the channels of this hue than in the other channels.
bool has_hue(const Vector3f& light, double hue_deg) {
  constexpr float min_tint_levels = 12;
  constexpr float min_tint_share = 0.4F;
  const Vector3f laser = colour_of_hue(hue_deg);
  const float own = light.dot(laser) / laser.sum();
  const float tint = own - light.cwiseProduct(Vector3f::Ones() - laser).maxCoeff();
  return tint > std::max(min_tint_levels, min_tint_share * own);
}

/// Returns the points of the spot whose obstacle casts the shadow on the lines from `first` up to
/// `end`, or no points if there is no convincing spot. `behind` is a point of the stripe beside
/// that shadow.
std::vector<Point> spot_for_shadow(int first, int end, const Point& behind,
                                   const SearchedFrame& lit,
                                   const std::optional<SearchedFrame>& dark, const Rig& rig,
                                   Size frame_size) {
  const Vector3f stripe =
      lit.added_light(lit.line_of(behind), lit.step_of(behind), behind.width_px);
  // A faint stripe has gaps even where there is no shadow.
  if (stripe.maxCoeff() < min_contrast_levels) return {};
  const Point shadow = lit.point_at(static_cast<float>(first + end - 1) / 2, lit.step_of(behind));
  // A near spot blooms, and may be several times as wide as the stripe behind it.
  const SpotMeter meter(lit, stripe, 2 * behind.width_px);
  const float stripe_level = lit.rgb(lit.line_of(behind), lit.step_of(behind)).maxCoeff();
  const float min_level = std::min(min_level_ratio * stripe_level, float{GLARE_LEVEL});
  const std::optional<LineAndStep> peak =
      meter.best_on_ray(ray_towards_laser(shadow, lit, rig, frame_size),
                        std::max(min_contrast_share * stripe.norm(), min_contrast_levels),
                        off_centre_share * min_level);
  if (!peak) return {};

  // Find the lines that the spot covers. A cable or a band of paint would continue to the sides.
  const float contrast = meter.contrast(*peak);
  const auto is_lit = [&](float line) {
    return std::ranges::any_of(std::array{-2.0F, 0.0F, 2.0F}, [&](float away) {
      return meter.contrast({line, peak->step + away}) > spot_edge_share * contrast;
    });
  };
  const auto [centre, width_px] = meter.centre_and_width(*peak);
  // Blur spreads the spot over more lines than its shadow has.
  const float max_spot_lines = static_cast<float>(end - first + 3) + width_px;
  float left = peak->line;
  float right = peak->line;
  while (right - left < max_spot_lines && is_lit(left - 1)) --left;
  while (right - left < max_spot_lines && is_lit(right + 1)) ++right;
  const float lines = right - left + 1;
  if (lines > max_spot_lines || 2 * lines < static_cast<float>(end - first)) return {};

  const float middle = (left + right) / 2;
  const Vector3f added = lit.added_light(middle, centre, width_px);
  const bool is_in_dark =
      dark && dark->added_light(middle, centre, width_px).norm() > added.norm() / 2;
  const auto [left_rim, right_rim] = std::pair(lit.added_light(left - 1, centre, width_px),
                                               lit.added_light(right + 1, centre, width_px));
  // The middle of a spot may be clipped to white, and then only its rim shows the colour.
  const std::optional<double> hue_deg = rig.settings.laser_hue_deg;
  const bool has_colour = !hue_deg || has_hue(added, *hue_deg) ||
                          (has_hue(left_rim, *hue_deg) && has_hue(right_rim, *hue_deg));
  const bool is_bright = lit.rgb(middle, centre).maxCoeff() >= min_level;
  const bool is_round = width_px <= 2 * lines + 2;
  // A pole crosses the sheet of light, so it looks alike on both sides of the spot.
  const Vector3f flank_difference =
      lit.rgb(middle, centre - meter.flank_px()) - lit.rgb(middle, centre + meter.flank_px());
  const bool is_on_a_pole = flank_difference.norm() < max_flank_difference_share * contrast &&
                            lit.contains(lit.point_at(middle, centre - meter.flank_px())) &&
                            lit.contains(lit.point_at(middle, centre + meter.flank_px()));
  if (is_in_dark || !has_colour || !is_bright || !is_round || !is_on_a_pole) return {};
  std::vector<Point> points;
  for (auto line = static_cast<int>(left); line <= static_cast<int>(right); ++line) {
    Point point = lit.point_at(static_cast<float>(line), centre);
    point.intensity = std::min(added.maxCoeff() / 255, 1.0F);
    point.width_px = width_px;
    point.sigma_px = spot_sigma_px;
    point.clipped = lit.rgb(middle, centre).maxCoeff() >= float{CLIPPED_LEVEL};
    if (lit.contains(point)) points.push_back(point);
  }
  return points;
}

}  // namespace

std::vector<Point> find_thin_obstacles(const Scan& scan, const SearchedFrame& lit,
                                       const std::optional<SearchedFrame>& dark, const Rig& rig,
                                       Size frame_size) {
  const std::vector<Point>& points = scan.points;
  const auto count = static_cast<int>(points.size());
  const auto is_gap = [&](int line) {
    return line < count &&
           (std::isnan(points[line].u_px) || points[line].probability < min_sure_probability);
  };
  std::vector<Point> found;
  int shadows = 0;
  for (int first = 1; first < count && shadows < max_shadows; ++first) {
    if (!is_gap(first) || is_gap(first - 1)) continue;
    int end = first;
    while (is_gap(end)) ++end;
    if (end - first > max_shadow_lines) continue;
    // The lines right beside a shadow lie partly in it, so the stripe is taken from further away.
    const Point* const before = ranged_point_near(points, first - 3, -1);
    const Point* const after = ranged_point_near(points, end + 2, 1);
    if (before == nullptr || after == nullptr) continue;
    // A very short gap at a step in depth is not a shadow.
    const float jump_px = std::abs(lit.step_of(*after) - lit.step_of(*before));
    if (end - first <= max_straddling_lines && jump_px > lit.line_of(*after) - lit.line_of(*before))
      continue;
    ++shadows;
    const Point& behind = before->range_m > after->range_m ? *before : *after;
    const std::vector<Point> spot = spot_for_shadow(first, end, behind, lit, dark, rig, frame_size);
    // Skip the spot if the detector has already found most of its points.
    const auto is_known = [&](const Point& point) {
      const Point& own = points[static_cast<std::size_t>(lit.line_of(point))];
      return std::abs(lit.step_of(own) - lit.step_of(point)) < point.width_px;
    };
    if (2 * std::ranges::count_if(spot, is_known) <= std::ssize(spot))
      found.insert(found.end(), spot.begin(), spot.end());
  }
  return found;
}

}  // namespace rangeline
