#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/sources/strobe/cycle_judge.hpp"

namespace rangeline {

/// Picks whole cycles out of the frames of lasers that rangeline does not switch.
///
/// Once it knows a frame at which a cycle starts, it predicts each frame's step from the frame's
/// number. This is called counting, and it goes on working while a stripe is hidden. But a frame
/// may be lost without leaving a gap in the numbers, as when a file is deleted from a folder. So
/// counting stops as soon as a cycle is judged `doubtful`, and resumes when one is `proven`.
class CycleTracker {
 public:
  /// `start` is the number of any frame at which a cycle is known to start.
  CycleTracker(CycleJudge judge, std::optional<std::int64_t> start)
      : judge_(std::move(judge)), start_(start) {}

  [[nodiscard]] const Cycle& cycle() const { return judge_.cycle(); }

  /// Takes the next frame. If that confirms a cycle, it returns the number of the cycle's first
  /// frame. A cycle that does not end with a dark frame is confirmed only by the next dark frame.
  std::optional<std::int64_t> take(const FrameEvidence& frame);
  /// Call it after the last frame, until it returns nothing. It gives a cycle that was still
  /// waiting to be confirmed.
  std::optional<std::int64_t> finish();

  /// Returns why frames were skipped since the last call.
  std::string take_doubt();

  /// Returns a copy that can go on from the frame after the last cycle.
  [[nodiscard]] CycleTracker checkpoint() const { return {judge_, start_}; }

 private:
  /// Judges the cycle that would start at `recent_[next_]`, and moves `next_` on.
  std::optional<std::int64_t> try_next_cycle();
  [[nodiscard]] Judgement judge_at(std::ptrdiff_t first) const;
  /// Whether there is a frame at `index`, and no frame was dropped between it and the one at
  /// `first`.
  [[nodiscard]] bool is_in_step(std::ptrdiff_t first, std::ptrdiff_t index) const;

  CycleJudge judge_;
  /// The number of a frame at which a cycle starts. It is empty while counting has stopped.
  std::optional<std::int64_t> start_;
  std::vector<FrameEvidence> recent_;  ///< Oldest first.
  std::ptrdiff_t next_ = 0;            ///< The first of `recent_` that may still start a cycle.
  std::string doubt_;
};

}  // namespace rangeline
