#include "core/gauge/features.hpp"

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;

/// A shape that was fitted to the points around an extreme.
struct ShapeFit {
  FeaturePoint extreme;  ///< The shape's own extreme point.
  double misfit = 0;     ///< See ProfileSection::misfit().
};

/// Fits a line, and takes the middle of its inliers as the extreme.
std::optional<ShapeFit> fit_flat_top(const ProfileSection& top) {
  const auto flat = top.surface();
  if (!flat) return std::nullopt;
  const FittedLine& line = flat->line;
  return ShapeFit{{line.foot_of((line.points.front() + line.points.back()) / 2), flat->sigma_level},
                  top.misfit([&](const Vector2d& at) { return line.offset_of(at); })};
}

/// Fits an arc, and takes its apex in the direction of the unit vector `outward`.
std::optional<ShapeFit> fit_round_top(const ProfileSection& top, const Vector2d& outward) {
  const auto arc = top.arc();
  if (!arc) return std::nullopt;
  return ShapeFit{{arc->centre + arc->radius * outward, arc->sigma_apex}, arc->misfit};
}

/// Fits a line to the flank on each side of the point with index `tip`, and intersects the lines.
std::optional<ShapeFit> fit_pointed_top(const ProfileSection& top, std::size_t tip) {
  // The width of the stripe rounds off a sharp tip, so a twelfth of the points on each side of the
  // tip is left out of the fits.
  const std::size_t rounded_points = top.points().size() / 12 + 1;
  if (tip < rounded_points || tip + rounded_points > top.points().size()) return std::nullopt;
  const auto left = top.part(0, tip - rounded_points).surface();
  const auto right = top.part(tip + rounded_points, top.points().size()).surface();
  if (!left || !right) return std::nullopt;
  const double along = -right->line.offset_of(left->line.centre) /
                       right->line.offset_of(right->line.centre + left->line.direction);
  const Vector2d apex = left->line.centre + along * left->line.direction;
  const double sigma = std::hypot(left->sigma_at(apex), right->sigma_at(apex)) /
                       (left->line.direction.x() + right->line.direction.x());
  return ShapeFit{{apex, sigma}, top.misfit([&](const Vector2d& at) {
                    return (at.x() < apex.x() ? left : right)->line.offset_of(at);
                  })};
}

}  // namespace

std::vector<double> median_filtered_offsets(const ProfileSection& section, const FittedLine& base,
                                            std::size_t radius_points) {
  const auto& points = section.points();
  std::vector<double> offsets;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::vector<double> neighbourhood;
    const std::size_t first =
        std::min(i - std::min(i, radius_points),
                 points.size() - std::min(points.size(), 2 * radius_points + 1));
    for (std::size_t k = first; k < std::min(first + 2 * radius_points + 1, points.size()); ++k)
      neighbourhood.push_back(base.offset_of(points[k].at));
    offsets.push_back(median(neighbourhood));
  }
  return offsets;
}

std::optional<Surface> surface_through(const ProfileSection& a, const ProfileSection& b) {
  const ProfileSection both = a.joined(b);
  auto surface = both.surface();
  // The robust fit could have rejected one whole section as outliers.
  constexpr double max_misfit_tolerances = 1.5;
  const auto lies_on_it = [&](const ProfileSection& part) {
    return part.misfit([&](const Vector2d& at) { return surface->line.offset_of(at); }) <
           max_misfit_tolerances * part.tolerance();
  };
  return surface && lies_on_it(a) && lies_on_it(b) ? surface : std::nullopt;
}

std::optional<Step> step_of(const ProfileSection& top, std::span<const ProfileSection> bases) {
  const auto base = bases.size() == 2 ? surface_through(bases[0], bases[1]) : bases[0].surface();
  const auto flat = fit_flat_top(top);
  if (!base || !flat) return std::nullopt;
  return Step{*base, flat->extreme};
}

std::optional<FittedLine> chord_of(const ProfileSection& section) {
  const std::size_t count = section.points().size();
  if (count < 2 * ProfileSection::min_points) return std::nullopt;
  const auto middle_of = [&](std::size_t first) {
    std::array<std::vector<double>, 2> values;
    for (const SectionPoint& point :
         std::span(section.points()).subspan(first, ProfileSection::min_points)) {
      for (const int axis : {0, 1}) values.at(axis).push_back(point.at[axis]);
    }
    return Vector2d(median(values[0]), median(values[1]));
  };
  return line_through({middle_of(0), middle_of(count - ProfileSection::min_points)});
}

std::optional<FeaturePoint> extreme_of(const ProfileSection& section, const FittedLine& base,
                                       int side) {
  std::vector<double> offsets = median_filtered_offsets(section, base);
  for (double& offset : offsets) offset *= side;
  const auto farthest = std::ranges::max_element(offsets);
  // The shapes are fitted to the run of points around the farthest one that lies within this share
  // of the section's total height from it, or within the noise if that is more.
  constexpr double fitted_height_share = 0.6;
  const double noise_band = 3 * section.tolerance();
  const double threshold =
      *farthest -
      std::max(fitted_height_share * (*farthest - std::ranges::min(offsets)), noise_band);
  const auto is_below_threshold = [&](double offset) { return offset < threshold; };
  const auto first =
      std::find_if(std::reverse_iterator(farthest), offsets.rend(), is_below_threshold).base() -
      offsets.begin();
  const auto end = std::find_if(farthest, offsets.end(), is_below_threshold) - offsets.begin();
  const auto tip = static_cast<std::size_t>(farthest - offsets.begin());
  const auto& points = section.points();
  const ProfileSection top = section.part(first, end);
  const auto flat = fit_flat_top(top);
  // A shape is credible only if its extreme agrees with the farthest measured point.
  const auto reaches_extreme = [&](const std::optional<ShapeFit>& shape) {
    return shape && std::abs(side * base.offset_of(shape->extreme.at) - *farthest) < noise_band;
  };
  const auto pointed = fit_pointed_top(top, tip - first);
  // If several scan lines near the tip have no point, the true extreme may lie among them. That
  // does not matter if the top is flat, or if the flanks meet at the measured tip.
  constexpr int max_lines_apart = 4;
  for (std::size_t i = std::max<std::size_t>(tip, 4) - 3;
       i < std::min(tip + 4, points.size()) && !reaches_extreme(flat) && !reaches_extreme(pointed);
       ++i) {
    if (lines_between(points[i], points[i - 1]) > max_lines_apart) return std::nullopt;
  }

  const Vector2d outward = side * Vector2d(-base.direction.y(), base.direction.x());
  std::optional<ShapeFit> best;
  // Each shape has more free parameters than the one before, so it has to fit clearly better.
  constexpr double required_misfit_ratio = 0.5;
  for (const auto& shape : {flat, fit_round_top(top, outward), pointed}) {
    if (reaches_extreme(shape) && (!best || shape->misfit < required_misfit_ratio * best->misfit))
      best = shape;
  }
  if (best) return best->extreme;
  // At the bottom of a shiny groove the stripe merges with its reflection, so the measured points
  // lie too deep. The flanks are then more reliable, and the disagreement adds to the sigma.
  if (pointed && side * base.offset_of(pointed->extreme.at) < *farthest &&
      pointed->misfit < top.tolerance()) {
    const double overshoot = *farthest - side * base.offset_of(pointed->extreme.at);
    return FeaturePoint{pointed->extreme.at, std::hypot(pointed->extreme.sigma, overshoot / 2)};
  }
  // No shape fits, so fall back on the farthest point after the median filter.
  return FeaturePoint{base.foot_of(points[tip].at) + *farthest * outward, section.tolerance()};
}

}  // namespace rangeline
