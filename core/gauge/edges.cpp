// Locates edges between scan lines. Where the stripe runs on continuously from one level to the
// other, the edge is interpolated at half height. Where the stripe breaks off, the edge follows
// from how much the stripe has dimmed on its last scan line.
#include "core/gauge/edges.hpp"

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;

/// Returns the median distance between adjacent scan lines, measured across the profile.
double line_spacing_of(const ProfileSection& section) {
  std::vector<double> spacings;
  const auto& points = section.points();
  for (std::size_t i = 1; i < points.size(); ++i)
    spacings.push_back(std::abs(points[i].at.x() - points[i - 1].at.x()) /
                       lines_between(points[i], points[i - 1]));
  return median(spacings);
}

/// The levels on both sides of an edge, as offsets from the base line. Both are 0 for a gap in
/// which no points were seen.
struct EdgeLevels {
  double high = 0;
  double low = 0;
};

/// The estimated end of a piece of stripe.
struct StripeEnd {
  double beyond_lines = 0;  ///< How many scan lines the end lies beyond the last point.
  double sigma_lines = 0;
  double intensity = 0;  ///< The stripe's intensity before it fades towards the end.
};

/// Estimates where the stripe ends beyond `points[last]`. `outward` is the index step, 1 or −1,
/// that leads off the surface. A surface that covers only part of the last scan line reflects only
/// part of the light, so that line's relative intensity locates the edge.
StripeEnd end_of_stripe(std::span<const SectionPoint> points, std::ptrdiff_t last,
                        std::ptrdiff_t outward) {
  // The reference intensity comes from eight points that are clear of the edge's blur.
  std::vector<double> intensities;
  for (std::ptrdiff_t k = 2; k < 10; ++k)
    intensities.push_back(
        points[std::clamp<std::ptrdiff_t>(last - k * outward, 0, std::ssize(points) - 1)]
            .intensity);
  const double full_intensity = std::max(median(intensities), 1e-3);
  const double lit_share = std::clamp(points[last].intensity / full_intensity, 0.0, 1.0);

  // An empirical straight line takes the relative intensity to the edge's position.
  constexpr double lines_per_lit_share = 1.7;
  constexpr double unlit_offset_lines = 0.55;
  constexpr double dimmed_sigma_lines = 0.22;
  constexpr double undimmed_share = 0.93;
  if (lit_share < undimmed_share)
    return {lines_per_lit_share * lit_share - unlit_offset_lines, dimmed_sigma_lines,
            full_intensity};
  // A saturated stripe does not dim even on a half-covered line. The edge is then put about half
  // way to the next line, with a larger sigma.
  constexpr double undimmed_beyond_lines = 0.45;
  constexpr double undimmed_sigma_lines = 0.35;
  return {undimmed_beyond_lines, undimmed_sigma_lines, full_intensity};
}

/// Locates the edge between two consecutive points: `upper` indexes the last point of the high
/// surface, and `lower` the first point beyond it. Returns nothing if too much is missing between
/// them.
std::optional<FeaturePoint> edge_between(const ProfileSection& section, const FittedLine& base,
                                         std::ptrdiff_t upper, std::ptrdiff_t lower,
                                         EdgeLevels levels) {
  const auto& points = section.points();
  const std::ptrdiff_t outward = lower - upper;
  const auto point = [&](std::ptrdiff_t i) {
    return points[std::clamp<std::ptrdiff_t>(i, 0, std::ssize(points) - 1)];
  };
  const double depth = levels.high - levels.low;
  const auto height_share = [&](std::ptrdiff_t i) {
    return (base.offset_of(point(i).at) - levels.low) / depth;
  };
  const SectionPoint& last = points[upper];
  const double line_spacing = line_spacing_of(section);
  const int lines_apart = lines_between(last, points[lower]);

  // The profile is continuous if the step is so low that the stripes of both levels blend, or if
  // the stripe is seen on the step's face, so that no single jump covers most of the height.
  constexpr double blending_stripe_widths = 1.5;
  constexpr double min_jump_share = 0.75;
  if (depth > 0 && lines_apart == 1 &&
      (depth < blending_stripe_widths * last.width_px * last.level_per_px ||
       height_share(upper) - height_share(lower) < min_jump_share)) {
    // Interpolate to half height.
    const double share = std::clamp(
        (height_share(upper) - 0.5) / std::max(height_share(upper) - height_share(lower), 1e-9),
        0.0, 1.0);
    Vector2d at = last.at + share * (points[lower].at - last.at);
    // If a sharp edge hides its own wall from the camera, the half-height point is only a blend of
    // both levels. The true edge lies on the same line of sight, at the upper level.
    constexpr double min_sharp_share = 0.8;
    const bool is_sharp =
        height_share(upper - 2 * outward) - height_share(lower + 2 * outward) > min_sharp_share;
    if (is_sharp && last.across_per_level * static_cast<double>(outward) < 0)
      at.x() += last.across_per_level * depth / 2;
    constexpr double interpolated_sigma_lines = 0.2;
    return FeaturePoint{at, interpolated_sigma_lines * line_spacing};
  }
  // A part's wall may be unlit or hidden, which explains a gap in proportion to its height. If more
  // than that is missing, the edge could be anywhere in the gap.
  constexpr int excused_lines = 4;
  constexpr double max_gap_per_height = 0.7;
  if (levels.high > 0 && (lines_apart - excused_lines) * line_spacing > max_gap_per_height * depth)
    return std::nullopt;

  // Blur mixes the two stripes on the scan lines at the edge, which may leave those lines without a
  // point. The brighter stripe then hides the end of the fainter one, and its own end locates the
  // edge better. A gap that is narrower than the stripe is put down to this.
  constexpr double max_blur_stripe_widths = 0.8;
  const double lost_px =
      std::abs(points[lower].pixel - last.pixel) * (lines_apart - 1) / lines_apart;
  const bool is_blurred =
      lost_px <= max_blur_stripe_widths * std::max(last.width_px, points[lower].width_px);
  const StripeEnd upper_end = end_of_stripe(points, upper, outward);
  double beyond_lines = upper_end.beyond_lines;
  double sigma_lines = upper_end.sigma_lines;
  if (depth > 0 && is_blurred) {
    const StripeEnd lower_end = end_of_stripe(points, lower, -outward);
    // Weight each end by the square of its intensity over its sigma.
    const double lower_weight = 1 / (1 + std::pow(upper_end.intensity / lower_end.intensity *
                                                      lower_end.sigma_lines / upper_end.sigma_lines,
                                                  2));
    // The lost lines may also be a shadow, so the shift is limited: only a far brighter stripe can
    // hide more than one line.
    const double max_shift_lines = std::max(lower_end.intensity / upper_end.intensity - 1, 1.0);
    const double shift_lines =
        std::min(lower_weight * (lines_apart - lower_end.beyond_lines - upper_end.beyond_lines),
                 max_shift_lines);
    beyond_lines += shift_lines;
    // With no line lost between them, the two ends are independent estimates of the same edge.
    if (lines_apart == 1)
      sigma_lines = std::hypot((1 - lower_weight) * upper_end.sigma_lines,
                               lower_weight * lower_end.sigma_lines);
    // The shift is itself uncertain. So is the end of the brighter stripe, which blooms and
    // therefore seems to end late.
    constexpr double sigma_per_shifted_line = 0.28;
    constexpr double bloom_sigma_lines = 0.2;  // For each factor of e between the intensities.
    sigma_lines =
        std::hypot(sigma_lines, sigma_per_shifted_line * shift_lines,
                   bloom_sigma_lines * std::log(lower_end.intensity / upper_end.intensity));
  }
  return FeaturePoint{
      last.at + static_cast<double>(outward) * beyond_lines * line_spacing * base.direction,
      sigma_lines * line_spacing};
}

/// Whether a window begins with a surface that lies along the chord and then ends in an edge.
/// `offsets` are the points' distances from the chord, from that end of the window to the first
/// point beyond the edge.
///
/// In a window that holds only one edge, the chord cuts through that edge. One of the flat surfaces
/// then slopes away from the chord steadily, and must not be taken for a second edge.
bool has_shoulder(std::span<const double> offsets) {
  // The chord passes through the middle one of the first few points, so start there.
  const auto approach = offsets.subspan(ProfileSection::min_points / 2);
  // The mean offset, as a share of the last one, is 0.5 on a steady slope and 0 before a step.
  const double mean_share = mean({approach.begin() + 1, approach.end() - 1}) / approach.back();
  constexpr double max_mean_share = 0.4;
  return mean_share < max_mean_share;
}

}  // namespace

std::optional<std::array<FeaturePoint, 2>> edges_of(const ProfileSection& section,
                                                    const FittedLine& base) {
  const auto& points = section.points();
  const std::vector<double> offsets = median_filtered_offsets(section, base, 1);
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  const double extreme = highest > -lowest ? highest : lowest;
  // A depth of 0 means that nothing stands out of the noise, so only missing points can be a gap.
  constexpr double min_depth_tolerances = 1.5;
  constexpr int max_lines_apart = 3;  // Points that are further apart have a gap between them.
  const double depth =
      std::abs(extreme) > min_depth_tolerances * section.tolerance() ? std::abs(extreme) : 0;

  // For each feature, collect the indices of the base surface's points just before and after it. A
  // point belongs to a feature if it lies beyond half of the feature's depth.
  std::vector<std::pair<std::size_t, std::size_t>> features;
  for (std::size_t i = 0, before = 0; i < points.size(); ++i) {
    if (depth > 0 && offsets[i] / extreme > 0.5) continue;
    const bool holds_feature =
        depth > 0 ? i > before + 1 : lines_between(points[i], points[before]) > max_lines_apart;
    if (holds_feature) features.emplace_back(before, i);
    before = i;
  }
  // With two parts or two gaps in the section, it is not clear which one to measure.
  if (features.size() != 1) return std::nullopt;
  const auto [before, after] = features.front();
  if (before + 1 < ProfileSection::min_points || after + ProfileSection::min_points > points.size())
    return std::nullopt;
  const std::vector<double> from_the_right(offsets.rbegin(), offsets.rend());
  if (depth > 0 && !(has_shoulder(std::span(offsets).first(before + 2)) &&
                     has_shoulder(std::span(from_the_right).first(points.size() - after + 1))))
    return std::nullopt;
  const bool is_part = depth > 0 && extreme > 0;
  const EdgeLevels levels = is_part ? EdgeLevels{depth, 0} : EdgeLevels{0, -depth};
  const auto edge = [&](std::ptrdiff_t outer, std::ptrdiff_t inner) {
    return is_part ? edge_between(section, base, inner, outer, levels)
                   : edge_between(section, base, outer, inner, levels);
  };
  const auto left = edge(before, before + 1);
  const auto right = edge(after, after - 1);
  if (!left || !right) return std::nullopt;
  return std::array{*left, *right};
}

}  // namespace rangeline
