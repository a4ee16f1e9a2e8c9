// Finds blocks of known height in pictures of the laser stripe. The bed is the flat surface that
// the blocks lie on, and a view is the set of frames of one block. A block's top shifts a segment
// of the stripe away from the bed's line, and the calibration is fitted to those shifts.
#include "calib/fit/block_finder.hpp"

#include "core/base/averages.hpp"
#include "core/gauge/features.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector2d;

/// One frame's stripe and its straight segments. Coordinates are undistorted pixels from the
/// optical axis, with x along the stripe and y across it.
struct SegmentedStripe {
  std::vector<Vector2d> points;
  std::vector<FittedLine> segments;
};

double span_of(const FittedLine& segment) {
  return (segment.points.back() - segment.points.front()).norm();
}

/// Finds the bed and the block in single frames. `tolerance_px_` is how far a point may lie from
/// its segment, and the constants named `..._tolerances` are multiples of it. `upright` says that
/// the stripe runs down the picture, and `side_px_` is the picture's extent along the stripe.
class BlockFinder {
 public:
  BlockFinder(const Lens& lens, Size size, bool upright)
      : lens_(lens),
        upright_(upright),
        side_px_(upright ? size.height : size.width),
        tolerance_px_(std::max(1.2, side_px_ / 700)) {}

  [[nodiscard]] SegmentedStripe stripe_of(const LaserObservation& laser) const {
    SegmentedStripe stripe;
    for (const Pixel& pixel : laser.points) {
      const auto ray = laser.upright == upright_ ? unproject(lens_, pixel) : std::nullopt;
      if (ray)
        stripe.points.emplace_back(
            lens_.fx_px * (upright_ ? Vector2d(ray->y(), ray->x()) : Vector2d(ray->x(), ray->y())));
    }
    stripe.segments =
        straight_parts(stripe.points, tolerance_px_,
                       std::max<std::size_t>(8, static_cast<std::size_t>(side_px_ / 100)));
    return stripe;
  }

  /// Returns the longest segment that lies close to `line`, or null. The limits allow for a rig
  /// that has flexed a little between two views.
  [[nodiscard]] const FittedLine* segment_near(const SegmentedStripe& stripe,
                                               const FittedLine& line) const {
    constexpr double most_drift_tolerances = 5;
    constexpr double most_turn_deg = 2;
    const FittedLine* widest = nullptr;
    for (const FittedLine& segment : stripe.segments) {
      const bool near =
          std::abs(line.offset_of(segment.centre)) < most_drift_tolerances * tolerance_px_ &&
          are_parallel(segment, line, most_turn_deg);
      if (near && (widest == nullptr || span_of(segment) > span_of(*widest))) widest = &segment;
    }
    return widest;
  }

  /// Finds the bed and the block in one frame. The bed is the segment near `shared_bed`, which is
  /// the bed's line in all views. The block is the parallel segment with the highest score: its
  /// number of points times its shift from the bed, where the shift counts only up to a limit.
  [[nodiscard]] BlockObservation observe(const SegmentedStripe& stripe,
                                         const FittedLine& shared_bed) const {
    const FittedLine* own_bed = segment_near(stripe, shared_bed);
    // A short segment gives the bed's position, but its direction is taken from the other views.
    FittedLine bed = own_bed != nullptr ? *own_bed : shared_bed;
    if (span_of(bed) < side_px_ / 4) bed.direction = shared_bed.direction;
    BlockObservation observation{own_bed != nullptr ? std::optional(bed) : std::nullopt};
    constexpr double least_shift_tolerances = 1.5;
    constexpr double clear_shift_tolerances = 10;
    constexpr double most_top_slant_deg = 6;
    double best_score = 0;
    for (const FittedLine& segment : stripe.segments) {
      const double shift_px = bed.offset_of(segment.centre);
      // Lens distortion breaks the bed into segments with small shifts, so those score less.
      const double score = static_cast<double>(segment.points.size()) *
                           std::min(std::abs(shift_px), clear_shift_tolerances * tolerance_px_);
      if (&segment == own_bed || std::abs(shift_px) < least_shift_tolerances * tolerance_px_ ||
          !are_parallel(segment, bed, most_top_slant_deg) || score <= best_score)
        continue;
      best_score = score;
      const Step step = step_beside(segment, stripe, bed).value_or(Step{{bed}, {segment.centre}});
      observation.shift_px = step.base.line.offset_of(step.top.at);
      observation.foot = step.base.line.foot_of(step.top.at);
      observation.width_px = width_of(segment, stripe, bed);
    }
    return observation;
  }

 private:
  static bool are_parallel(const FittedLine& a, const FittedLine& b, double within_deg) {
    return a.direction.dot(b.direction) > std::cos(within_deg * EIGEN_PI / 180);
  }

  /// Measures the block's shift with the same fit as the measuring tool `step`. Uncorrected lens
  /// distortion bends the bed, so only the bed next to the block is used. Returns nothing if no
  /// straight bed is seen there.
  [[nodiscard]] std::optional<Step> step_beside(const FittedLine& block,
                                                const SegmentedStripe& stripe,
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
    std::vector<ProfileSection> bases;
    for (const std::vector<Vector2d>& side : sides) {
      constexpr std::size_t least_base_points = 8;
      if (side.size() >= least_base_points) bases.push_back(stretch_of(side));
    }
    return bases.empty() ? std::nullopt : step_of(stretch_of(block.points), bases);
  }

  /// Converts stripe points to the form that step_of() takes, keeping the pixel as the unit.
  [[nodiscard]] ProfileSection stretch_of(std::span<const Vector2d> points) const {
    std::vector<SectionPoint> profile;
    // The fit accepts points within four sigmas, so this sigma makes it accept `tolerance_px_`.
    for (const Vector2d& at : points)
      profile.push_back({.at = at, .level_per_px = 1, .sigma_px = tolerance_px_ / 4});
    return {std::move(profile), 1};
  }

  /// Returns the block's width in pixels, found by following its top outwards to both edges.
  /// Returns nothing if the top reaches an end of the stripe, because that edge is then out of
  /// view.
  [[nodiscard]] static std::optional<double> width_of(const FittedLine& block,
                                                      const SegmentedStripe& stripe,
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
    // The edge is taken half way to the next point, but at most 1 px out. The scan line on the edge
    // may have no point, and a longer gap is a shadow.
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

std::vector<BlockObservation> find_blocks(std::span<const BlockView> views, const Lens& lens,
                                          bool upright) {
  const BlockFinder finder(lens, views.front().size, upright);
  std::vector<std::vector<SegmentedStripe>> stripes(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    for (const LaserObservation& frame : views[i].frames)
      stripes[i].push_back(finder.stripe_of(frame));
  }

  // The bed's line is chosen by a vote. The candidates are the segments of up to three frames of
  // each view. In every frame, the longest segment close to a candidate supports it with its
  // length, and each view's frames are averaged. A candidate's own length breaks ties.
  const FittedLine* bed = nullptr;
  constexpr int bare_bed_weight = 10;  // A view without a block can show nothing but the bed.
  double most_support = 0;
  for (const std::vector<SegmentedStripe>& frames : stripes) {
    for (std::size_t frame = 0; frame < frames.size(); frame += frames.size() / 3 + 1) {
      for (const FittedLine& segment : frames[frame].segments) {
        double support = span_of(segment) / 100;
        for (std::size_t i = 0; i < views.size(); ++i) {
          for (const SegmentedStripe& stripe : stripes[i]) {
            const FittedLine* same = finder.segment_near(stripe, segment);
            if (same != nullptr)
              support += span_of(*same) * (views[i].height_m == 0 ? bare_bed_weight : 1) /
                         static_cast<double>(stripes[i].size());
          }
        }
        if (support <= most_support) continue;
        most_support = support;
        bed = &segment;
      }
    }
  }

  std::vector<BlockObservation> observations(views.size());
  for (std::size_t i = 0; i < views.size() && bed != nullptr; ++i) {
    std::vector<double> shifts_px;
    std::vector<double> widths_px;
    std::array<std::vector<double>, 2> feet;
    for (const SegmentedStripe& stripe : stripes[i]) {
      const BlockObservation seen = finder.observe(stripe, *bed);
      if (seen.bed) observations[i].bed = seen.bed;
      if (seen.shift_px) {
        shifts_px.push_back(*seen.shift_px);
        for (const int axis : {0, 1}) feet.at(axis).push_back(seen.foot[axis]);
      }
      if (seen.width_px) widths_px.push_back(*seen.width_px);
    }
    if (views[i].height_m == 0) continue;
    observations[i].shift_px = median_if_any(shifts_px);
    observations[i].foot = {median(feet[0]), median(feet[1])};
    observations[i].width_px = median_if_any(widths_px);
  }
  return observations;
}

}  // namespace rangeline::calib
