#include "calib/fit/block_sighting.hpp"

#include "core/base/averages.hpp"
#include "core/gauge/features.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector2d;

struct Stripe {
  std::vector<Vector2d> points;
  std::vector<FittedLine> parts;
};

double span_of(const FittedLine& part) { return (part.points.back() - part.points.front()).norm(); }

class BlockFinder {
 public:
  BlockFinder(const Lens& lens, Size size, bool upright)
      : lens_(lens),
        upright_(upright),
        side_px_(upright ? size.height : size.width),
        tolerance_px_(std::max(1.2, side_px_ / 700)) {}

  [[nodiscard]] Stripe stripe_of(const LaserSighting& laser) const {
    Stripe stripe;
    for (const Pixel& pixel : laser.points) {
      const auto ray = laser.upright == upright_ ? unproject(lens_, pixel) : std::nullopt;
      if (ray)
        stripe.points.emplace_back(
            lens_.fx_px * (upright_ ? Vector2d(ray->y(), ray->x()) : Vector2d(ray->x(), ray->y())));
    }
    stripe.parts =
        straight_parts(stripe.points, tolerance_px_,
                       std::max<std::size_t>(8, static_cast<std::size_t>(side_px_ / 100)));
    return stripe;
  }

  /// The rig may have given a little between two views.
  [[nodiscard]] const FittedLine* part_near(const Stripe& stripe, const FittedLine& line) const {
    const FittedLine* widest = nullptr;
    for (const FittedLine& part : stripe.parts) {
      const bool near =
          std::abs(line.offset_of(part.centre)) < 5 * tolerance_px_ && run_alike(part, line, 2);
      if (near && (widest == nullptr || span_of(part) > span_of(*widest))) widest = &part;
    }
    return widest;
  }

  [[nodiscard]] BlockSighting sight(const Stripe& stripe, const FittedLine& shared_bed) const {
    const FittedLine* own_bed = part_near(stripe, shared_bed);
    // A short piece says where the bed is, and the other views which way it runs.
    FittedLine bed = own_bed != nullptr ? *own_bed : shared_bed;
    if (span_of(bed) < side_px_ / 4) bed.direction = shared_bed.direction;
    BlockSighting sighting{own_bed != nullptr ? std::optional(bed) : std::nullopt};
    double best_score = 0;
    for (const FittedLine& part : stripe.parts) {
      const double shift_px = bed.offset_of(part.centre);
      // A lens bends the bed into pieces that lie just beside each other.
      const double score = static_cast<double>(part.points.size()) *
                           std::min(std::abs(shift_px), 10 * tolerance_px_);
      if (&part == own_bed || std::abs(shift_px) < 1.5 * tolerance_px_ ||
          !run_alike(part, bed, 6) || score <= best_score)
        continue;
      best_score = score;
      const Step step = step_beside(part, stripe, bed).value_or(Step{{bed}, {part.centre}});
      sighting.shift_px = step.base.line.offset_of(step.top.at);
      sighting.foot = step.base.line.foot_of(step.top.at);
      sighting.width_px = width_of(part, stripe, bed);
    }
    return sighting;
  }

 private:
  static bool run_alike(const FittedLine& a, const FittedLine& b, double within_deg) {
    return a.direction.dot(b.direction) > std::cos(within_deg * EIGEN_PI / 180);
  }

  /// A lens that is not known bends the bed, so only its parts next to the block count. Nothing if
  /// there are none, or if they are not straight.
  [[nodiscard]] std::optional<Step> step_beside(const FittedLine& block, const Stripe& stripe,
                                                const FittedLine& bed) const {
    const double margin_px = side_px_ / 100;
    const double reach_px = side_px_ / 8;
    const double near_px = std::min(3 * tolerance_px_, std::abs(bed.offset_of(block.centre)) / 2);
    std::array<std::vector<Vector2d>, 2> sides;
    for (const Vector2d& point : stripe.points) {
      const std::size_t side = point.x() > block.centre.x() ? 1 : 0;
      const double away_px =
          side == 0 ? block.points.front().x() - point.x() : point.x() - block.points.back().x();
      if (away_px >= margin_px && away_px <= reach_px && std::abs(bed.offset_of(point)) <= near_px)
        sides.at(side).push_back(point);
    }
    std::vector<Stretch> bases;
    for (const std::vector<Vector2d>& side : sides) {
      if (side.size() >= 8) bases.push_back(stretch_of(side));
    }
    return bases.empty() ? std::nullopt : step_of(stretch_of(block.points), bases);
  }

  [[nodiscard]] Stretch stretch_of(std::span<const Vector2d> points) const {
    std::vector<ProfilePoint> profile;
    // A stretch lets points stray by four of their sigmas.
    for (const Vector2d& at : points)
      profile.push_back({.at = at, .per_px = 1, .sigma_px = tolerance_px_ / 4});
    return {std::move(profile), 1};
  }

  [[nodiscard]] static std::optional<double> width_of(const FittedLine& block, const Stripe& stripe,
                                                      const FittedLine& bed) {
    const double shift_px = bed.offset_of(block.centre);
    const auto is_on_top = [&](const Vector2d& point) {
      return std::abs(block.offset_of(point)) < std::min(std::abs(shift_px) / 2, 6.0);
    };
    const auto& points = stripe.points;
    auto first = std::ranges::find(points, block.points.front());
    auto last = std::ranges::find(points, block.points.back());
    while (first != points.begin() && is_on_top(first[-1])) --first;
    while (last + 1 != points.end() && is_on_top(last[1])) ++last;
    if (first == points.begin() || last + 1 == points.end()) return std::nullopt;
    // The line that straddles an edge may have no point. More missing lines than that are a shadow.
    const auto to_edge_px = [&](const Vector2d& apart) {
      return std::min(std::abs(block.direction.dot(apart)) / 2, 1.0);
    };
    return block.direction.dot(*last - *first) + to_edge_px(*first - first[-1]) +
           to_edge_px(last[1] - *last);
  }

  Lens lens_;
  bool upright_;
  double side_px_;
  double tolerance_px_;
};

std::optional<double> median_if_any(const std::vector<double>& values) {
  return values.empty() ? std::nullopt : std::optional(median(values));
}

}  // namespace

std::vector<BlockSighting> sight_blocks(std::span<const BlockView> views, const Lens& lens,
                                        bool upright) {
  const BlockFinder finder(lens, views.front().size, upright);
  std::vector<std::vector<Stripe>> stripes(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    for (const LaserSighting& frame : views[i].frames)
      stripes[i].push_back(finder.stripe_of(frame));
  }

  const FittedLine* bed = nullptr;
  double most_support = 0;
  for (const std::vector<Stripe>& frames : stripes) {
    for (std::size_t frame = 0; frame < frames.size(); frame += frames.size() / 3 + 1) {
      for (const FittedLine& part : frames[frame].parts) {
        double support = span_of(part) / 100;
        for (std::size_t i = 0; i < views.size(); ++i) {
          for (const Stripe& stripe : stripes[i]) {
            const FittedLine* same = finder.part_near(stripe, part);
            if (same != nullptr)
              support += span_of(*same) * (views[i].height_m == 0 ? 10 : 1) /
                         static_cast<double>(stripes[i].size());
          }
        }
        if (support <= most_support) continue;
        most_support = support;
        bed = &part;
      }
    }
  }

  std::vector<BlockSighting> sightings(views.size());
  for (std::size_t i = 0; i < views.size() && bed != nullptr; ++i) {
    std::vector<double> shifts_px;
    std::vector<double> widths_px;
    std::array<std::vector<double>, 2> feet;
    for (const Stripe& stripe : stripes[i]) {
      const BlockSighting seen = finder.sight(stripe, *bed);
      if (seen.bed) sightings[i].bed = seen.bed;
      if (seen.shift_px) {
        shifts_px.push_back(*seen.shift_px);
        for (const int axis : {0, 1}) feet.at(axis).push_back(seen.foot[axis]);
      }
      if (seen.width_px) widths_px.push_back(*seen.width_px);
    }
    if (views[i].height_m == 0) continue;
    sightings[i].shift_px = median_if_any(shifts_px);
    sightings[i].foot = {median(feet[0]), median(feet[1])};
    sightings[i].width_px = median_if_any(widths_px);
  }
  return sightings;
}

}  // namespace rangeline::calib
