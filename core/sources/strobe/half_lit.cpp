#include "core/sources/strobe/half_lit.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline {
namespace {

/// A stripe that has not moved is found again within this distance.
constexpr float same_place_px = 2;
/// Points this near to a step's own earlier stripe are taken to be its own. Where two stripes
/// cross, its stripe may have moved to where the other one was.
constexpr float own_stripe_px = 12;
/// A ridge that is lower than this fraction of a stripe is not part of it. Such ridges are what a
/// moving camera leaves of the scene's edges.
constexpr float least_stripe_height_share = 0.5F;

/// Returns the distance from a point to a frame's stripe along the point's line, or infinity. The
/// stripe's points count only if they are at most `greatest_height` high.
float distance_on_line_px(const SketchPoint& point, const FrameEvidence& frame,
                          float greatest_height = INFINITY) {
  float nearest_px = INFINITY;
  for (const SketchPoint& other : frame.stripe) {
    if (frame.lit && other.line == point.line && other.height <= greatest_height)
      nearest_px = std::min(nearest_px, (other.pixel - point.pixel).norm());
  }
  return nearest_px;
}

/// Whether a step's frame has gained light, since the earlier cycle, at another step's stripe.
bool has_gained_another_stripe(std::size_t step, std::span<const ExaminedFrame> frames,
                               std::span<const ExaminedFrame> earlier) {
  // A moving stripe may have gone on for a part of a cycle since its own frame was taken.
  constexpr float most_cycles_of_motion = 1.5F;
  // A point must be this many times as far from the step's own stripe as from the other one.
  constexpr float clear_ratio = 3;
  const Frame& frame = frames[step].frame;
  const StripeSketch gained = sketch_new_light(frame, earlier[step].frame);
  for (std::size_t other = 0; other < frames.size(); ++other) {
    if (other == step) continue;
    const FrameEvidence& then = earlier[other].evidence;
    const FrameEvidence& now = frames[other].evidence;
    const float moved_px = stripe_distance_px(then.stripe, now.stripe);
    const float reach_px =
        same_place_px + (std::isfinite(moved_px) ? most_cycles_of_motion * moved_px : 0);
    StripeSketch within_reach;
    std::optional<int> last_still_line;
    for (const SketchPoint& point : gained) {
      const float from_own_px = distance_on_line_px(point, earlier[step].evidence);
      if (from_own_px <= own_stripe_px) continue;
      const float greatest_height = point.height / least_stripe_height_share;
      const float from_then_px = distance_on_line_px(point, then, greatest_height);
      if (from_then_px <= same_place_px) {
        // At the very place of the other stripe, two neighbouring lines are enough.
        if (last_still_line == point.line - 1) return true;
        last_still_line = point.line;
      }
      const float from_other_px =
          std::min(from_then_px, distance_on_line_px(point, now, greatest_height));
      if (from_other_px <= reach_px &&
          clear_ratio * from_other_px <= stripe_distance_px({point}, earlier[step].evidence.stripe))
        within_reach.push_back(point);
    }
    // The place of a moving stripe is less certain, so it takes a whole piece of stripe there.
    if (!without_stray_points(within_reach, frame.size()).empty()) return true;
  }
  return false;
}

/// Whether a dark frame and one of its neighbours both have a stripe that the other neighbour
/// lacks.
bool shares_stripe(const Frame& dark, const Frame& neighbour, const Frame& other_neighbour) {
  const StripeSketch in_dark =
      without_stray_points(sketch_new_light(dark, other_neighbour), dark.size());
  return !in_dark.empty() &&
         !without_stray_points(common_points(in_dark, sketch_new_light(neighbour, other_neighbour)),
                               dark.size())
              .empty();
}

}  // namespace

std::optional<std::int64_t> find_half_lit_frame(const Cycle& cycle,
                                                std::span<const ExaminedFrame> frames,
                                                std::span<const ExaminedFrame> earlier) {
  const std::size_t steps = cycle.size();
  for (std::size_t step = 0; step < steps; ++step) {
    const Frame& frame = frames[step].frame;
    const Frame& before = frames[(step + steps - 1) % steps].frame;
    const Frame& after = frames[(step + 1) % steps].frame;
    // Without an earlier cycle to compare with, only the dark frames can be checked. That check
    // is not used otherwise, since thin objects near a moving camera often fail it.
    const bool is_half_lit =
        earlier.empty() ? cycle[step] == dark_step && (shares_stripe(frame, before, after) ||
                                                       shares_stripe(frame, after, before))
                        : has_gained_another_stripe(step, frames, earlier);
    if (is_half_lit) return frame.stamp.sequence;
  }
  return std::nullopt;
}

}  // namespace rangeline
