#include "core/gauge/features.hpp"

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;

int lines_between(const ProfilePoint& a, const ProfilePoint& b) {
  return std::abs(a.line - b.line);
}

/// From one scan line to the next, across the profile.
double pitch_of(const Stretch& stretch) {
  std::vector<double> steps;
  const auto& points = stretch.points();
  for (std::size_t i = 1; i < points.size(); ++i)
    steps.push_back(std::abs(points[i].at.x() - points[i - 1].at.x()) /
                    lines_between(points[i], points[i - 1]));
  return median(steps);
}

struct ShapeFit {
  Landmark extreme;
  double misfit = 0;
};

std::optional<ShapeFit> as_flat(const Stretch& top) {
  const auto flat = top.surface();
  if (!flat) return std::nullopt;
  const FittedLine& line = flat->line;
  return ShapeFit{{line.foot_of((line.points.front() + line.points.back()) / 2), flat->sigma_level},
                  top.misfit([&](const Vector2d& at) { return line.offset_of(at); })};
}

std::optional<ShapeFit> as_round(const Stretch& top, const Vector2d& outward) {
  const auto arc = top.arc();
  if (!arc) return std::nullopt;
  return ShapeFit{{arc->centre + arc->radius * outward, arc->sigma_apex}, arc->misfit};
}

std::optional<ShapeFit> as_pointed(const Stretch& top, std::size_t tip) {
  // The stripe's own width rounds the tip.
  const std::size_t blunt = top.points().size() / 12 + 1;
  if (tip < blunt || tip + blunt > top.points().size()) return std::nullopt;
  const auto left = top.part(0, tip - blunt).surface();
  const auto right = top.part(tip + blunt, top.points().size()).surface();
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

/// The levels on both sides of an edge, as offsets from the base. Both are 0 for a gap without
/// points.
struct Sides {
  double high = 0;
  double low = 0;
};

/// Where a stripe ends, counted from its last point.
struct StripeEnd {
  double beyond_lines = 0;
  double sigma_lines = 0;
  double intensity = 0;  ///< Of the stripe before it fades.
};

/// The last line gets as much of the light as the surface covers of it.
StripeEnd end_of_stripe(std::span<const ProfilePoint> points, std::ptrdiff_t last,
                        std::ptrdiff_t outward) {
  std::vector<double> intensities;
  for (std::ptrdiff_t k = 2; k < 10; ++k)
    intensities.push_back(
        points[std::clamp<std::ptrdiff_t>(last - k * outward, 0, std::ssize(points) - 1)]
            .intensity);
  const double full = std::max(median(intensities), 1e-3);
  const double lit = std::clamp(points[last].intensity / full, 0.0, 1.0);
  // A stripe that clips is as bright on a line that it half covers.
  return lit < 0.93 ? StripeEnd{1.7 * lit - 0.55, 0.22, full} : StripeEnd{0.45, 0.35, full};
}

/// Between two neighbouring points: `upper` is on the high surface, and `lower` on the low one.
std::optional<Landmark> edge_between(const Stretch& stretch, const FittedLine& base,
                                     std::ptrdiff_t upper, std::ptrdiff_t lower, Sides sides) {
  const auto& points = stretch.points();
  const std::ptrdiff_t outward = lower - upper;
  const auto point = [&](std::ptrdiff_t i) {
    return points[std::clamp<std::ptrdiff_t>(i, 0, std::ssize(points) - 1)];
  };
  const double depth = sides.high - sides.low;
  const auto share_up = [&](std::ptrdiff_t i) {
    return (base.offset_of(point(i).at) - sides.low) / depth;
  };
  const ProfilePoint& last = points[upper];
  const double pitch = pitch_of(stretch);
  const int apart = lines_between(last, points[lower]);

  // The stripes of both levels blend, or the stripe is seen on the face of the step.
  if (depth > 0 && apart == 1 &&
      (depth < 1.5 * last.width_px * last.per_px || share_up(upper) - share_up(lower) < 0.75)) {
    const double share = std::clamp(
        (share_up(upper) - 0.5) / std::max(share_up(upper) - share_up(lower), 1e-9), 0.0, 1.0);
    Vector2d at = last.at + share * (points[lower].at - last.at);
    // An edge that hides its own wall lies on the same ray, at the top.
    const bool is_sharp = share_up(upper - 2 * outward) - share_up(lower + 2 * outward) > 0.8;
    if (is_sharp && last.lean * static_cast<double>(outward) < 0) at.x() += last.lean * depth / 2;
    return Landmark{at, 0.2 * pitch};
  }
  // A wall may be unlit. Where more of a part's side is missing, its edge may be anywhere.
  if (sides.high > 0 && (apart - 4) * pitch > 0.7 * depth) return std::nullopt;

  // Blur mixes the two stripes on the lines at the edge, which may leave those without a point. The
  // brighter stripe then hides the end of the fainter one, and its own end shows the edge better.
  const double lost_px = std::abs(points[lower].pixel - last.pixel) * (apart - 1) / apart;
  const bool is_blurred = lost_px <= 0.8 * std::max(last.width_px, points[lower].width_px);
  const StripeEnd own = end_of_stripe(points, upper, outward);
  double beyond_lines = own.beyond_lines;
  double sigma_lines = own.sigma_lines;
  if (depth > 0 && is_blurred) {
    const StripeEnd other = end_of_stripe(points, lower, -outward);
    const double other_share =
        1 /
        (1 + std::pow(own.intensity / other.intensity * other.sigma_lines / own.sigma_lines, 2));
    // The lost lines may also be a shadow. Only a far brighter stripe hides more than one of them.
    const double most_lines = std::max(other.intensity / own.intensity - 1, 1.0);
    const double shift_lines =
        std::min(other_share * (apart - other.beyond_lines - own.beyond_lines), most_lines);
    beyond_lines += shift_lines;
    // With no line lost between them, the two ends are two readings of one place.
    if (apart == 1)
      sigma_lines =
          std::hypot((1 - other_share) * own.sigma_lines, other_share * other.sigma_lines);
    // A bright stripe blooms, and so seems to end late.
    sigma_lines = std::hypot(sigma_lines, 0.28 * shift_lines,
                             0.2 * std::log(other.intensity / own.intensity));
  }
  return Landmark{last.at + static_cast<double>(outward) * beyond_lines * pitch * base.direction,
                  sigma_lines * pitch};
}

/// Whether a window begins with a surface that lies along the chord and then ends in an edge.
/// `offsets` are the points' distances from the chord, from that end of the window to the first
/// point beyond the edge.
///
/// In a window that holds only one edge, the chord cuts through that edge. One of the flat surfaces
/// then slopes away from the chord steadily, and must not be taken for a second edge.
bool has_shoulder(std::span<const double> offsets) {
  // The chord goes through the middle of the first few points.
  const auto way = offsets.subspan(Stretch::least_points / 2);
  // This is 0.5 on a steady slope, and 0 before a step.
  const double mean_share = mean({way.begin() + 1, way.end() - 1}) / way.back();
  return mean_share < 0.4;
}

}  // namespace

std::vector<double> steady_offsets(const Stretch& stretch, const FittedLine& base,
                                   std::size_t reach) {
  const auto& points = stretch.points();
  std::vector<double> offsets;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::vector<double> near;
    const std::size_t first =
        std::min(i - std::min(i, reach), points.size() - std::min(points.size(), 2 * reach + 1));
    for (std::size_t k = first; k < std::min(first + 2 * reach + 1, points.size()); ++k)
      near.push_back(base.offset_of(points[k].at));
    offsets.push_back(median(near));
  }
  return offsets;
}

std::optional<Surface> surface_through(const Stretch& a, const Stretch& b) {
  const Stretch both = a.joined(b);
  auto surface = both.surface();
  const auto lies_on_it = [&](const Stretch& one) {
    return one.misfit([&](const Vector2d& at) { return surface->line.offset_of(at); }) <
           1.5 * one.tolerance();
  };
  return surface && lies_on_it(a) && lies_on_it(b) ? surface : std::nullopt;
}

std::optional<Step> step_of(const Stretch& top, std::span<const Stretch> bases) {
  const auto base = bases.size() == 2 ? surface_through(bases[0], bases[1]) : bases[0].surface();
  const auto flat = as_flat(top);
  if (!base || !flat) return std::nullopt;
  return Step{*base, flat->extreme};
}

std::optional<FittedLine> chord_of(const Stretch& stretch) {
  const std::size_t count = stretch.points().size();
  if (count < 2 * Stretch::least_points) return std::nullopt;
  const auto middle_of = [&](std::size_t first) {
    std::array<std::vector<double>, 2> values;
    for (const ProfilePoint& point :
         std::span(stretch.points()).subspan(first, Stretch::least_points)) {
      for (const int axis : {0, 1}) values.at(axis).push_back(point.at[axis]);
    }
    return Vector2d(median(values[0]), median(values[1]));
  };
  return line_through({middle_of(0), middle_of(count - Stretch::least_points)});
}

std::optional<Landmark> extreme_of(const Stretch& stretch, const FittedLine& base, int side) {
  std::vector<double> offsets = steady_offsets(stretch, base);
  for (double& offset : offsets) offset *= side;
  const auto farthest = std::ranges::max_element(offsets);
  const double bar =
      *farthest - std::max(0.6 * (*farthest - std::ranges::min(offsets)), 3 * stretch.tolerance());
  const auto falls_short = [&](double offset) { return offset < bar; };
  const auto first =
      std::find_if(std::reverse_iterator(farthest), offsets.rend(), falls_short).base() -
      offsets.begin();
  const auto end = std::find_if(farthest, offsets.end(), falls_short) - offsets.begin();
  const auto tip = static_cast<std::size_t>(farthest - offsets.begin());
  const auto& points = stretch.points();
  const Stretch top = stretch.part(first, end);
  const auto flat = as_flat(top);
  const double slack = 3 * stretch.tolerance();
  const auto reaches = [&](const std::optional<ShapeFit>& shape) {
    return shape && std::abs(side * base.offset_of(shape->extreme.at) - *farthest) < slack;
  };
  const auto pointed = as_pointed(top, tip - first);
  // The true extreme may lie in what is missing, unless the points are flat or their flanks meet
  // there.
  for (std::size_t i = std::max<std::size_t>(tip, 4) - 3;
       i < std::min(tip + 4, points.size()) && !reaches(flat) && !reaches(pointed); ++i) {
    if (lines_between(points[i], points[i - 1]) > 4) return std::nullopt;
  }

  const Vector2d outward = side * Vector2d(-base.direction.y(), base.direction.x());
  std::optional<ShapeFit> best;
  // Each is more pliant than the one before, and has to fit clearly better.
  for (const auto& shape : {flat, as_round(top, outward), pointed}) {
    if (reaches(shape) && (!best || shape->misfit < 0.5 * best->misfit)) best = shape;
  }
  if (best) return best->extreme;
  // At the bottom of a shiny groove the stripe merges with its reflection, which draws points too
  // deep.
  if (pointed && side * base.offset_of(pointed->extreme.at) < *farthest &&
      pointed->misfit < top.tolerance()) {
    const double beyond = *farthest - side * base.offset_of(pointed->extreme.at);
    return Landmark{pointed->extreme.at, std::hypot(pointed->extreme.sigma, beyond / 2)};
  }
  return Landmark{base.foot_of(points[tip].at) + *farthest * outward, stretch.tolerance()};
}

std::optional<std::array<Landmark, 2>> edges_of(const Stretch& stretch, const FittedLine& base) {
  const auto& points = stretch.points();
  const std::vector<double> offsets = steady_offsets(stretch, base, 1);
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  const double extreme = highest > -lowest ? highest : lowest;
  const double depth = std::abs(extreme) > 1.5 * stretch.tolerance() ? std::abs(extreme) : 0;

  // The last points of the surface around the feature.
  std::vector<std::pair<std::size_t, std::size_t>> breaks;
  for (std::size_t i = 0, before = 0; i < points.size(); ++i) {
    if (depth > 0 && offsets[i] / extreme > 0.5) continue;
    const bool holds_feature =
        depth > 0 ? i > before + 1 : lines_between(points[i], points[before]) > 3;
    if (holds_feature) breaks.emplace_back(before, i);
    before = i;
  }
  // Of two parts or two gaps, nobody knows which is meant.
  if (breaks.size() != 1) return std::nullopt;
  const auto [before, after] = breaks.front();
  if (before + 1 < Stretch::least_points || after + Stretch::least_points > points.size())
    return std::nullopt;
  const std::vector<double> from_the_right(offsets.rbegin(), offsets.rend());
  if (depth > 0 && !(has_shoulder(std::span(offsets).first(before + 2)) &&
                     has_shoulder(std::span(from_the_right).first(points.size() - after + 1))))
    return std::nullopt;
  const bool is_part = depth > 0 && extreme > 0;
  const Sides sides = is_part ? Sides{depth, 0} : Sides{0, -depth};
  const auto edge = [&](std::ptrdiff_t outer, std::ptrdiff_t inner) {
    return is_part ? edge_between(stretch, base, inner, outer, sides)
                   : edge_between(stretch, base, outer, inner, sides);
  };
  const auto left = edge(before, before + 1);
  const auto right = edge(after, after - 1);
  if (!left || !right) return std::nullopt;
  return std::array{*left, *right};
}

}  // namespace rangeline
