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
  return judge_.judge(frames, follows_dark_frame);
}

bool CycleTracker::is_in_step(std::ptrdiff_t first, std::ptrdiff_t index) const {
  return index >= 0 && index < std::ssize(recent_) &&
         recent_[index].sequence - recent_[first].sequence == index - first;
}

}  // namespace rangeline
