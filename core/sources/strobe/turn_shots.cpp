#include "core/sources/strobe/turn_shots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/sources/strobe/light_change.hpp"
#include "core/sources/strobe/stages.hpp"

namespace rangeline {
namespace {

void mark_not_blinking(Frame& frame) {
  if (frame.stamp.fault == FrameFault::none) frame.stamp.fault = FrameFault::not_blinking;
}

/// Returns the cycle's dark frame, if it has one. Of several, it takes the first that follows a lit
/// frame, since that one lies between two lit frames and is near to both in time.
std::optional<Frame> dark_frame_of(const Cycle& cycle, std::span<const ExaminedFrame> frames) {
  for (std::size_t i = 1; i <= cycle.size(); ++i) {
    if (cycle[i % cycle.size()] == dark_step) return frames[i % cycle.size()].frame;
  }
  return std::nullopt;
}

/// Whether a frame has any piece of stripe that a frame with a stripe of its own lacks.
bool adds_light_to(const ExaminedFrame& lit, const Frame& frame) {
  // Lower ridges than this share of the stripe's are noise, or what motion leaves of edges.
  constexpr float least_height_share = 0.25F;
  const StripeSketch& stripe = lit.evidence.stripe;
  const float least_height = least_height_share * strength_of(stripe) / static_cast<float>(stripe.size());
  return std::ranges::any_of(sketch_new_light(frame, lit.frame),
                             [&](const SketchPoint& point) { return point.height >= least_height; });
}

}  // namespace

TurnShots::TurnShots(const StrobePlan& plan, std::string source_name, Warn warn)
    : names_(plan.lasers),
      wanted_(plan.wanted),
      is_switched_(!plan.wires.empty()),
      source_name_(std::move(source_name)),
      warn_(std::move(warn)) {}

Shot TurnShots::shot_of(const Cycle& cycle, std::span<const ExaminedFrame> frames) {
  waiting_since_.reset();
  if (std::exchange(is_overdue_, false)) warn_("the lasers are blinking again.");
  const auto first_lit =
      std::ranges::find_if(cycle, [&](int step) { return (lasers_at(step) & wanted_).any(); });
  Shot shot(frames[first_lit - cycle.begin()].frame, dark_frame_of(cycle, frames));
  LaserSet blinking;
  for (std::size_t laser = 0; laser < names_.size(); ++laser) {
    if (!wanted_[laser]) continue;
    const ExaminedFrame& lit =
        frames[std::ranges::find(cycle, static_cast<int>(laser)) - cycle.begin()];
    shot.turns.push_back({names_[laser], lit.frame});
    blinking[laser] = follow_laser(laser, lit, shot.dark);
    if (!blinking[laser]) mark_not_blinking(shot.turns.back().frame);
  }
  if (!shot.dark) shot.dark = frame_of_steady_laser(cycle, frames);
  // A fault on `shot.lit` applies to every laser, so it is set only if none is blinking.
  if (blinking.none()) mark_not_blinking(shot.lit);
  not_blinking_ = blinking != wanted_;
  return shot;
}

std::optional<Frame> TurnShots::frame_of_steady_laser(const Cycle& cycle, std::span<const ExaminedFrame> frames) const {
  const auto lit = std::ranges::find_if(frames, [](const ExaminedFrame& frame) {
    return frame.evidence.lit && !frame.evidence.stripe.empty();
  });
  for (std::size_t i = 0; i < cycle.size() && lit != frames.end(); ++i) {
    if (frames[i].evidence.stripe.empty() &&
        (lasers_.at(cycle[i]).is_reported || !adds_light_to(*lit, frames[i].frame)))
      return frames[i].frame;
  }
  return std::nullopt;
}

bool TurnShots::follow_laser(std::size_t laser, const ExaminedFrame& lit,
                             const std::optional<Frame>& dark) {
  // A laser must be unseen for more cycles than this. Otherwise a single missed stripe would exceed
  // the time limit on a slow camera.
  constexpr int most_unseen_cycles = 2;
  // A dead laser must be reported within a second. This leaves the other half of that second for
  // the cycles in which the wait begins and ends.
  constexpr std::chrono::milliseconds longest_unseen(500);
  LaserState& state = lasers_.at(laser);
  // light_change() also finds a dot, or a stripe that coincides with the other laser's.
  if ((lit.evidence.lit && !lit.evidence.stripe.empty()) ||
      (dark && light_change(*dark, lit.frame).sign > 0)) {
    if (state.is_reported)
      warn_(fmt::format("the laser {} is blinking again.", in_quotes(names_[laser])));
    state = {.was_ever_seen = true};
    return true;
  }
  const std::chrono::microseconds now = lit.frame.stamp.time;
  if (!state.unseen_since) state.unseen_since = now;
  if (++state.unseen_cycles <= most_unseen_cycles || now - *state.unseen_since <= longest_unseen)
    return !state.is_reported;
  if (!std::exchange(state.is_reported, true)) {
    warn_(fmt::format(
        "the laser {} is not blinking in {}, so it gives no ranges. It is off, stuck on or out of "
        "view{}.",
        in_quotes(names_[laser]), source_name_,
        is_switched_ ? ": check its power and its switch" : ""));
  }
  return false;
}

std::optional<Shot> TurnShots::shot_if_overdue(const Frame& frame, std::size_t usual_frames,
                                               std::string_view advice) {
  if (!waiting_since_) {
    waiting_since_ = frame.stamp.time;
    frames_waited_ = 0;
  }
  ++frames_waited_;
  // After the first timeout, every second frame gives a shot, as with lit and dark pairs.
  if (is_overdue_ ? frames_waited_ < 2
                  : frames_waited_ <= usual_frames ||
                        frame.stamp.time - *waiting_since_ <= blinking_timeout)
    return std::nullopt;
  waiting_since_.reset();
  not_blinking_ = true;
  if (!std::exchange(is_overdue_, true)) {
    warn_(fmt::format("the lasers are not blinking in turn in {}, so nothing can be ranged. {}",
                      source_name_, advice));
  }
  Shot shot(frame, frame);
  mark_not_blinking(shot.lit);
  for (std::size_t laser = 0; laser < names_.size(); ++laser) {
    if (wanted_[laser]) shot.turns.push_back({names_[laser], shot.lit});
  }
  return shot;
}

void TurnShots::report_skip(std::int64_t first_frame, std::int64_t last_frame,
                            std::string_view reason) {
  constexpr std::int64_t always_reported = 10;
  if (++skips_ > always_reported && !is_power_of_ten(skips_)) return;
  warn_(fmt::format(
      "{}: skipped {}: {}.{}", source_name_,
      first_frame == last_frame ? fmt::format("frame {}", first_frame)
                                : fmt::format("frames {} to {}", first_frame, last_frame),
      reason, skips_ < always_reported ? "" : fmt::format(" That makes {} skips.", skips_)));
}

void TurnShots::finish() {
  for (std::size_t laser = 0; laser < names_.size(); ++laser) {
    LaserState& state = lasers_.at(laser);
    if (state.unseen_cycles == 0 || state.was_ever_seen || std::exchange(state.is_reported, true))
      continue;
    warn_(fmt::format("the laser {} is not blinking in {}, or too faintly to be sure of it.",
                      in_quotes(names_[laser]), source_name_));
  }
}

void TurnShots::restart() {
  for (LaserState& state : lasers_) state = {.was_ever_seen = state.was_ever_seen};
  waiting_since_.reset();
}

}  // namespace rangeline
