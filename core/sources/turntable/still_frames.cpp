// Takes the frames at one stop of a turntable, switching the lasers in step with the camera.

#include "core/sources/turntable/still_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace rangeline {
namespace {

Cycle cycle_with_dark_step_last(const StrobePlan& plan) {
  Cycle cycle = plan.kind == StrobePlan::Kind::in_turn ? plan.cycle : Cycle{0};
  std::erase(cycle, dark_step);
  cycle.push_back(dark_step);
  return cycle;
}

LaserSet steps_with_stripe(const StillFrames::Capture& capture) {
  LaserSet steps;
  for (std::size_t i = 0; i + 1 < capture.frames.size(); ++i)
    steps[i] = capture.frames[i].evidence.lit;
  return steps;
}

/// Whether a stripe has come, gone or moved from one frame to the next. A rolling shutter that
/// catches a laser half on does that, and so does an object that is still rocking.
bool has_stripe_changed(const Frame& before, const Frame& now) {
  // The noise and the flicker of a steady stripe stay below this.
  constexpr float least_mean_height = 16;
  const auto has_gained = [&](const Frame& frame, const Frame& other) {
    const StripeSketch gained = without_stray_points(sketch_new_light(frame, other), frame.size());
    return strength_of(gained) > least_mean_height * static_cast<float>(gained.size());
  };
  return has_gained(now, before) || has_gained(before, now);
}

}  // namespace

StillFrames::StillFrames(FrameSource& camera, std::function<void(LaserSet)> switch_to,
                         const StrobePlan& plan)
    : camera_(camera),
      switch_to_(std::move(switch_to)),
      plan_(plan),
      cycle_(cycle_with_dark_step_last(plan)),
      examiner_(plan),
      newest_(camera),
      visible_steps_((1U << (cycle_.size() - 1)) - 1) {}

std::optional<StillFrames::Capture> StillFrames::capture() {
  if (!wait_frames_) measure_lag();
  std::int64_t& wait_frames = wait_frames_.value();
  // The usual wait is trusted only if every stripe that was visible at the last stop shows again.
  std::optional<Capture> quick;
  if (visible_steps_.any()) {
    quick = capture_with_wait(wait_frames);
    if (!quick) return std::nullopt;
    if (quick->fault.empty() && (visible_steps_ & ~steps_with_stripe(*quick)).none()) {
      visible_steps_ = steps_with_stripe(*quick);
      return quick;
    }
  }
  // A stripe is missing or in the wrong frame. Either the object hides it, or the camera lags more
  // than it did. If a long wait gives another result, it was the lag, and the usual wait grows.
  std::optional<Capture> slow = capture_with_wait(wait_frames + LagMeter::longest_lag_frames);
  if (!slow || !slow->fault.empty()) return slow;
  visible_steps_ = steps_with_stripe(*slow);
  const bool was_too_quick =
      quick && (!quick->fault.empty() || steps_with_stripe(*quick) != visible_steps_);
  if (was_too_quick && wait_frames < LagMeter::longest_lag_frames) ++wait_frames;
  return slow;
}

void StillFrames::measure_lag() {
  // This is enough to miss one laser's flash, and then to see the other's twice.
  constexpr int most_frames = 7 * LagMeter::longest_lag_frames;
  LagMeter meter({.lasers = plan_.wanted, .has_exact_timing = !camera_.info().live});
  std::optional<SwitchingLag> lag;
  for (int count = 0; count < most_frames && !lag; ++count) {
    const std::optional<Frame> frame = next_frame();
    if (!frame) break;
    switch_to_(meter.next_command(newest_.get()));
    lag = meter.take(*frame);
  }
  // An object beside the axis may come into the light only later, so the scan goes on regardless.
  wait_frames_ = lag ? lag->first_settled : LagMeter::longest_lag_frames;
}

std::optional<StillFrames::Capture> StillFrames::capture_with_wait(std::int64_t wait_frames) {
  const bool are_in_turn = plan_.kind == StrobePlan::Kind::in_turn;
  std::vector<Frame> frames;
  for (const int step : cycle_) {
    const LaserSet on = are_in_turn || step == dark_step ? lasers_at(step) : plan_.wanted;
    std::optional<Frame> frame = frame_showing(on, wait_frames);
    if (!frame) return std::nullopt;
    frames.push_back(std::move(*frame));
  }
  const std::vector<FrameEvidence> evidence = examiner_.examine_cycle(cycle_, frames);
  Capture capture;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    capture.frames.push_back({frames[i], evidence[i]});
    if (capture.fault.empty()) capture.fault = fault_of(evidence[i], cycle_[i]);
    if (frames[i].size() != frames.front().size())
      capture.fault = "the frames have changed in size";
  }
  if (std::ranges::all_of(frames,
                          [](const Frame& f) { return f.stamp.fault == FrameFault::frozen; }))
    capture.fault = "the picture is frozen";
  return capture;
}

std::string StillFrames::fault_of(const FrameEvidence& frame, int step) const {
  if (!frame.contradicts(step)) return {};
  if (step == dark_step) return "the dark frame has a stripe, so the camera lags too much";
  if (plan_.kind != StrobePlan::Kind::in_turn) return {};
  return fmt::format(
      "the stripe of {} has another laser's colour or place, so the switches may be swapped",
      in_quotes(plan_.lasers[step]));
}

/// Switches the lasers, and returns the first frame after the wait whose stripes are steady.
std::optional<Frame> StillFrames::frame_showing(LaserSet on, std::int64_t wait_frames) {
  switch_to_(on);
  const std::int64_t due = newest_.get() + wait_frames;
  while (true) {
    const std::optional<Frame> before = last_frame_;
    std::optional<Frame> frame = next_frame();
    if (!frame) return std::nullopt;
    switch_to_(on);  // Otherwise the watchdog would switch the lasers off.
    const std::int64_t frames_late = frame->stamp.sequence - due;
    if (frames_late >= LagMeter::longest_lag_frames ||
        (frames_late >= 0 && before && !has_stripe_changed(*before, *frame)))
      return frame;
  }
}

std::optional<Frame> StillFrames::next_frame() {
  last_frame_ = camera_.next();
  if (last_frame_) newest_.take(*last_frame_);
  return last_frame_;
}

}  // namespace rangeline
