#include "core/sources/strobe/cycle_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace rangeline {
namespace {

/// Returns how many frames beyond a cycle's end the next dark frame lies. It is 0 if the cycle ends
/// with a dark frame, or has none.
std::ptrdiff_t frames_to_next_dark(const Cycle& cycle) {
  const auto dark = std::ranges::find(cycle, dark_step);
  return dark == cycle.end() || cycle.back() == dark_step ? 0 : dark - cycle.begin() + 1;
}

const FrameEvidence& most_changed_after_first(std::span<const FrameEvidence> frames) {
  return *std::ranges::max_element(frames.subspan(1), {}, &FrameEvidence::scene_change);
}

}  // namespace

std::optional<std::int64_t> CycleTracker::take(const FrameEvidence& frame) {
  const auto steps = std::ssize(cycle());
  const std::ptrdiff_t needless = std::max<std::ptrdiff_t>(next_ - steps, 0);
  recent_.erase(recent_.begin(), recent_.begin() + needless);
  next_ -= needless;
  recent_.push_back(frame);
  if (next_ + steps + frames_to_next_dark(cycle()) > std::ssize(recent_)) return std::nullopt;
  return try_next_cycle();
}

std::optional<std::int64_t> CycleTracker::finish() {
  while (next_ + std::ssize(cycle()) <= std::ssize(recent_)) {
    if (const auto start = try_next_cycle()) return start;
  }
  return std::nullopt;
}

std::string CycleTracker::take_doubt() {
  return doubt_.empty() ? "they do not make up a whole cycle" : std::exchange(doubt_, {});
}

std::optional<std::int64_t> CycleTracker::try_next_cycle() {
  const auto steps = std::ssize(cycle());
  const std::ptrdiff_t first = next_++;
  if (!is_in_step(first, first + steps - 1)) return std::nullopt;
  const std::int64_t sequence = recent_[first].sequence;
  const bool fits_count = start_ && (sequence - *start_) % steps == 0;
  const Judgement judgement = judge_at(first);
  if (fits_count && judgement.kind == Judgement::Kind::doubtful) {
    start_.reset();
    doubt_ = judgement.doubt;
  }
  if (judgement.kind == Judgement::Kind::doubtful) return std::nullopt;
  if (judgement.kind == Judgement::Kind::plausible && !fits_count) return std::nullopt;
  judge_.accept(std::span(recent_).subspan(first, steps));
  note_moves(std::span(recent_).subspan(first, steps));
  next_ = first + steps;
  start_ = sequence;
  return sequence;
}

Judgement CycleTracker::judge_at(std::ptrdiff_t first) const {
  const auto steps = std::ssize(cycle());
  const auto frames = std::span(recent_).subspan(first, steps);
  if (std::ranges::all_of(frames, &FrameEvidence::is_named)) {
    const auto later = frames.subspan(1);
    Judgement by_names = judge_.judge(frames, false);
    if (by_names.kind != Judgement::Kind::doubtful &&
        std::ranges::count(later, later.front().scene_change, &FrameEvidence::scene_change) <
            steps - 1)
      return {Judgement::Kind::doubtful, "their names belong to different cycles"};
    return by_names;
  }
  // A lost frame shows as a wrong number of frames between two dark ones, so the frames up to the
  // dark ones before and after the cycle are checked too.
  const std::ptrdiff_t before = frames_to_next_dark({cycle().rbegin(), cycle().rend()});
  bool follows_dark_frame = has_single_dark_step(cycle());
  for (std::ptrdiff_t offset = -before; offset < steps + frames_to_next_dark(cycle()); ++offset) {
    if (!is_in_step(first, first + offset)) continue;
    const FrameEvidence& frame = recent_[first + offset];
    const bool should_be_dark = cycle()[(offset + steps) % steps] == dark_step;
    if (should_be_dark && frame.lit) {
      return {Judgement::Kind::doubtful,
              fmt::format("frame {} should be dark, but has a stripe", frame.sequence)};
    }
    follows_dark_frame = follows_dark_frame && (should_be_dark || frame.lit);
  }
  const Judgement by_stripes = judge_.judge(frames, follows_dark_frame);
  return by_stripes.kind == Judgement::Kind::plausible ? judge_moves(frames) : by_stripes;
}

Judgement CycleTracker::judge_moves(std::span<const FrameEvidence> frames) const {
  constexpr int least_stepwise_cycles = 2;
  // The moves of a turning object differ in how much of the picture they change.
  constexpr float least_move_share = 0.3F;
  if (moves_.stepwise_cycles < least_stepwise_cycles) return {};
  const auto follows_move = [&](const FrameEvidence& frame) {
    return is_clearly_greater_change(frame.scene_change, moves_.within_cycle) &&
           frame.scene_change >= least_move_share * moves_.before_cycle;
  };
  const FrameEvidence& later = most_changed_after_first(frames);
  if (follows_move(later)) {
    return {Judgement::Kind::doubtful,
            fmt::format(
                "the scene moves before frame {}, in the middle of a cycle, so a frame is missing",
                later.sequence)};
  }
  const bool starts_after_move =
      follows_move(frames.front()) &&
      is_clearly_greater_change(frames.front().scene_change, later.scene_change);
  return {starts_after_move ? Judgement::Kind::proven : Judgement::Kind::plausible};
}

void CycleTracker::note_moves(std::span<const FrameEvidence> frames) {
  const float before = frames.front().scene_change;
  const float within = most_changed_after_first(frames).scene_change;
  // The first frame of a source or after a gap has no measured change, and says nothing.
  if (is_clearly_greater_change(before, within)) {
    moves_ = {before, within, moves_.stepwise_cycles + 1};
  } else if (before > 0) {
    moves_ = {};
  }
}

bool CycleTracker::is_in_step(std::ptrdiff_t first, std::ptrdiff_t index) const {
  return index >= 0 && index < std::ssize(recent_) &&
         recent_[index].sequence - recent_[first].sequence == index - first;
}

}  // namespace rangeline
