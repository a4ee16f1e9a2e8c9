#include "core/sources/strobe/half_lit.hpp"

#include <algorithm>

namespace rangeline {
namespace {

bool lies_on(const SketchPoint& point, const StripeSketch& stripe, float within_px) {
  return std::ranges::any_of(stripe, [&](const SketchPoint& other) {
    return other.line == point.line && (other.pixel - point.pixel).norm() <= within_px;
  });
}

/// Whether a frame has gained light, since the earlier cycle, where another step's stripe was.
bool has_gained_another_stripe(std::size_t step, const Frame& frame,
                               std::span<const ExaminedFrame> earlier) {
  constexpr float same_place_px = 2;
  // Points this near to the step's own earlier stripe are ignored. Where two stripes cross, its own
  // stripe may have moved to where the other one was.
  constexpr float own_stripe_px = 12;
  // Faint ridges are what a moving camera leaves of the scene's edges.
  constexpr float least_height_share = 0.5F;
  constexpr int least_points = 2;
  const auto is_others = [&](const SketchPoint& point) {
    if (earlier[step].evidence.lit && lies_on(point, earlier[step].evidence.stripe, own_stripe_px))
      return false;
    return std::ranges::any_of(earlier, [&](const ExaminedFrame& other) {
      return other.evidence.lit &&
             std::ranges::any_of(other.evidence.stripe, [&](const SketchPoint& old) {
               return old.line == point.line && (old.pixel - point.pixel).norm() <= same_place_px &&
                      point.height >= least_height_share * old.height;
             });
    });
  };
  return std::ranges::count_if(sketch_new_light(frame, earlier[step].frame), is_others) >=
         least_points;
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
    // Without an earlier cycle to compare with, only the dark frames can be checked.
    const bool is_half_lit =
        earlier.empty() ? cycle[step] == dark_step && (shares_stripe(frame, before, after) ||
                                                       shares_stripe(frame, after, before))
                        : has_gained_another_stripe(step, frame, earlier);
    if (is_half_lit) return frame.stamp.sequence;
  }
  return std::nullopt;
}

}  // namespace rangeline
