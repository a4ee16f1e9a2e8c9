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
///
/// Stripes that jump far from cycle to cycle prove nothing. But if the scene moves once in each
/// cycle, as on a turntable, a lost frame shows as a move in the middle of a cycle.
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
  [[nodiscard]] CycleTracker checkpoint() const {
    CycleTracker copy(judge_, start_);
    copy.moves_ = moves_;
    return copy;
  }

 private:
  /// FrameEvidence::scene_change in the last cycles that were accepted.
  struct SceneMoves {
    float before_cycle = 0;
    float within_cycle = 0;  ///< The greatest after the cycle's first frame.
    /// For how many cycles in a row the scene has moved clearly before the cycle, and not within.
    int stepwise_cycles = 0;
  };

  /// Judges the cycle that would start at `recent_[next_]`, and moves `next_` on.
  std::optional<std::int64_t> try_next_cycle();
  [[nodiscard]] Judgement judge_at(std::ptrdiff_t first) const;
  /// Judges a cycle by when the scene has moved.
  [[nodiscard]] Judgement judge_moves(std::span<const FrameEvidence> frames) const;
  void note_moves(std::span<const FrameEvidence> frames);
  /// Whether there is a frame at `index`, and no frame was dropped between it and the one at
  /// `first`.
  [[nodiscard]] bool is_in_step(std::ptrdiff_t first, std::ptrdiff_t index) const;

  CycleJudge judge_;
  /// The number of a frame at which a cycle starts. It is empty while counting has stopped.
  std::optional<std::int64_t> start_;
  std::vector<FrameEvidence> recent_;  ///< Oldest first.
  std::ptrdiff_t next_ = 0;            ///< The first of `recent_` that may still start a cycle.
  SceneMoves moves_;
  std::string doubt_;
};

}  // namespace rangeline
