#include "core/engine/thin_obstacles.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

/// Traces the rays of a laser in the picture.
class RayTracer {
 public:
  RayTracer(const SearchedFrame& frame, const Rig& rig, Size frame_size)
      : frame_(frame),
        locator_(rig, frame_size),
        lens_(effective_lens(rig, frame_size).value()),
        // The laser is assumed to sit at the point of its sheet that is nearest to the lens.
        laser_(sheet_of(rig) / sheet_of(rig).squaredNorm()),
        pixels_(std::max(frame_size.width, frame_size.height)) {}

  /// Returns pixels about 2 apart along the image of the ray that would have hit `shadow`. They run
  /// towards the laser until they leave the searched area, and leave out those within
  /// `clearance_px` of the shadow's step. They are valid until the next call.
  std::span<const LineAndStep> towards_laser(const Point& shadow, float clearance_px) {
    const std::optional<Eigen::Vector3d> end = locator_(shadow);
    if (!end || end->z() <= laser_.z()) return {};
    // Equal steps in inverse depth are about equal steps in the picture.
    const double inverse_step = 2 / (lens_.fx_px * laser_.norm());
    const Eigen::Vector3d direction = (*end - laser_) / (end->z() - laser_.z());
    const auto position = [&](int i) {
      const double inverse_z = 1 / end->z() + i * inverse_step;
      const Eigen::Vector2f pixel =
          project(lens_, direction + inverse_z * (laser_ - laser_.z() * direction)).cast<float>();
      const Point point{.u_px = pixel.x(), .v_px = pixel.y()};
      return Eigen::Vector2f(frame_.line_of(point), frame_.step_of(point));
    };
    auto count = static_cast<double>(pixels_.size());
    if (laser_.z() > 0) count = std::min(count, (1 / laser_.z() - 1 / end->z()) / inverse_step);
    const auto positions = static_cast<int>(std::ceil(count));

    // Only the lens's distortion bends the ray, so a few positions are projected, and those between
    // them are interpolated.
    constexpr int piece = 8;
    Eigen::Vector2f to = position(0);
    if (!frame_.contains(to.x(), to.y())) return {};
    const float shadow_step = to.y();
    LineAndStep* next = pixels_.data();
    for (int first = 0; first < positions; first += piece) {
      const Eigen::Vector2f from = std::exchange(to, position(first + piece));
      const Eigen::Vector2f stride = (to - from) / piece;
      const bool is_inside = frame_.contains(to.x(), to.y());
      for (int i = 0; i < std::min(piece, positions - first); ++i) {
        const float line = from.x() + static_cast<float>(i) * stride.x();
        const float step = from.y() + static_cast<float>(i) * stride.y();
        if (!is_inside && !frame_.contains(line, step)) break;
        if (std::abs(step - shadow_step) >= clearance_px) *next++ = nearest_pixel(line, step);
      }
      if (!is_inside) break;
    }
    return {pixels_.data(), next};
  }

 private:
  const SearchedFrame& frame_;
  PointLocator locator_;
  Lens lens_;
  Eigen::Vector3d laser_;
  std::vector<LineAndStep> pixels_;
};

/// Measures spots of the stripe's colour. A pixel's level is its component along that colour, and
/// its contrast is its level above two flanks on the same scan line.
class SpotMeter {
 public:
  SpotMeter(const SearchedFrame& frame, const Vector3f& colour, float spot_width_px)
      : frame_(frame),
        colour_(colour.normalized()),
        flank_px_(static_cast<int>(std::lround(3 + 2 * spot_width_px))) {}

  [[nodiscard]] float flank_px() const { return static_cast<float>(flank_px_); }

  [[nodiscard]] float level(LineAndStep at) const { return frame_.rgb(at).dot(colour_); }
  /// The brighter flank is used, so that a step edge does not look like a peak.
  [[nodiscard]] float base_level(LineAndStep at) const {
    return std::max(level({at.line, at.step - flank_px_}), level({at.line, at.step + flank_px_}));
  }
  [[nodiscard]] float contrast(LineAndStep at) const { return level(at) - base_level(at); }

  /// Returns the pixel of greatest contrast on or beside the ray. Returns nothing unless some pixel
  /// has more than `min_contrast`, and a channel of at least `min_level`.
  [[nodiscard, gnu::flatten]] std::optional<LineAndStep> best_on_ray(
      std::span<const LineAndStep> ray, float min_contrast, float min_level) const {
    // Each pixel lies in a cache line of its own, so it is requested this far ahead.
    constexpr std::size_t lead = 24;
    const auto prefetch = [&](LineAndStep at) {
      frame_.prefetch({at.line - ray_slack_lines, at.step});
      frame_.prefetch({at.line + ray_slack_lines, at.step});
    };
    for (const LineAndStep& at : ray.first(std::min(lead, ray.size()))) prefetch(at);
    std::optional<LineAndStep> best;
    for (std::size_t i = 0; i < ray.size(); ++i) {
      if (i + lead < ray.size()) prefetch(ray[i + lead]);
#pragma GCC unroll 3
      for (const int aside : {0, -ray_slack_lines, ray_slack_lines}) {
        const LineAndStep at{ray[i].line + aside, ray[i].step};
        if (frame_.max_channel(at) < min_level) continue;
        // On an evenly bright surface, one flank is enough to rule the pixel out.
        if (level(at) - level({at.line, at.step - flank_px_}) <= min_contrast) continue;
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
    for (int away = -flank_px_; away <= flank_px_; ++away) {
      const float above = std::max(level({at.line, at.step + away}) - half, 0.0F);
      weight += above;
      moment += above * static_cast<float>(away);
      width_px += above > 0 ? 1 : 0;
    }
    return {static_cast<float>(at.step) + moment / weight, width_px};
  }

 private:
  const SearchedFrame& frame_;
  Vector3f colour_;
  int flank_px_;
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
                                   const std::optional<SearchedFrame>& dark, RayTracer& rays,
                                   std::optional<double> hue_deg) {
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
      meter.best_on_ray(rays.towards_laser(shadow, meter.flank_px() / 2),
                        std::max(min_contrast_share * stripe.norm(), min_contrast_levels),
                        off_centre_share * min_level);
  if (!peak) return {};

  // Find the lines that the spot covers. A cable or a band of paint would continue to the sides.
  const float contrast = meter.contrast(*peak);
  const auto is_lit = [&](float line) {
    return std::ranges::any_of(std::array{-2, 0, 2}, [&](int away) {
      return meter.contrast({static_cast<int>(line), peak->step + away}) >
             spot_edge_share * contrast;
    });
  };
  const auto [centre, width_px] = meter.centre_and_width(*peak);
  // Blur spreads the spot over more lines than its shadow has.
  const float max_spot_lines = static_cast<float>(end - first + 3) + width_px;
  auto left = static_cast<float>(peak->line);
  float right = left;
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
  const bool has_colour = !hue_deg || has_hue(added, *hue_deg) ||
                          (has_hue(left_rim, *hue_deg) && has_hue(right_rim, *hue_deg));
  const bool is_bright = lit.rgb(middle, centre).maxCoeff() >= min_level;
  const bool is_round = width_px <= 2 * lines + 2;
  // A pole crosses the sheet of light, so it looks alike on both sides of the spot.
  const Vector3f flank_difference =
      lit.rgb(middle, centre - meter.flank_px()) - lit.rgb(middle, centre + meter.flank_px());
  const bool is_on_a_pole = flank_difference.norm() < max_flank_difference_share * contrast &&
                            lit.contains(middle, centre - meter.flank_px()) &&
                            lit.contains(middle, centre + meter.flank_px());
  if (is_in_dark || !has_colour || !is_bright || !is_round || !is_on_a_pole) return {};
  std::vector<Point> points;
  for (auto line = static_cast<int>(left); line <= static_cast<int>(right); ++line) {
    Point point = lit.point_at(static_cast<float>(line), centre);
    point.intensity = std::min(added.maxCoeff() / 255, 1.0F);
    point.width_px = width_px;
    point.sigma_px = spot_sigma_px;
    point.clipped = lit.rgb(middle, centre).maxCoeff() >= float{CLIPPED_LEVEL};
    if (lit.contains(static_cast<float>(line), centre)) points.push_back(point);
  }
  return points;
}

}  // namespace

std::vector<Point> find_thin_obstacles(const Scan& scan, const SearchedFrame& lit,
                                       const std::optional<SearchedFrame>& dark, const Rig& rig,
                                       Size frame_size) {
  const std::vector<Point>& points = scan.points;
  const auto count = static_cast<int>(points.size());
  const auto is_gap = [](const Point& point) {
    return std::isnan(point.u_px) || point.probability < min_sure_probability;
  };
  const auto next_gap = [&](int from) {
    return static_cast<int>(std::find_if(points.begin() + from, points.end(), is_gap) -
                            points.begin());
  };
  std::vector<Point> found;
  std::optional<RayTracer> rays;
  int shadows = 0;
  for (int first = next_gap(0), end = 0; first < count && shadows < max_shadows;
       first = next_gap(end)) {
    end = first;
    while (end < count && is_gap(points[end])) ++end;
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
    if (!rays) rays.emplace(lit, rig, frame_size);
    const std::vector<Point> spot =
        spot_for_shadow(first, end, behind, lit, dark, *rays, rig.settings.laser_hue_deg);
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
