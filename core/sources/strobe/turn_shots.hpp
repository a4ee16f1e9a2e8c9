#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "core/sources/strobe/frame_evidence.hpp"

namespace rangeline {

/// A frame of lasers in turn, with what it shows.
struct ExaminedFrame {
  Frame frame;
  FrameEvidence evidence;
};

/// Makes the shots of lasers in turn. It tells the user of frames that are skipped and of lasers
/// that stop blinking, and marks the frames of such lasers with FrameFault::not_blinking.
class TurnShots {
 public:
  TurnShots(const StrobePlan& plan, std::string source_name, Warn warn);

  /// `frames` has a frame for each step of the cycle.
  Shot shot_of(const Cycle& cycle, std::span<const ExaminedFrame> frames);

  /// Call it for each frame that completes no cycle, if the source may run for ever. After more
  /// than `usual_frames` of them and `blinking_timeout`, it returns a shot in which no laser is
  /// blinking, so that a guard goes on giving verdicts. `advice` ends the warning.
  std::optional<Shot> shot_if_overdue(const Frame& frame, std::size_t usual_frames,
                                      std::string_view advice);

  /// Warns of the first ten skips, and then at each power of ten.
  void report_skip(std::int64_t first_frame, std::int64_t last_frame, std::string_view reason);
  /// Call it after the last frame. It warns of lasers that were never seen.
  void finish();
  /// Forgets for how long the lasers have not been seen, as after a seek.
  void restart();

  /// Whether a laser is not blinking. Any thread may call it.
  [[nodiscard]] bool not_blinking() const { return not_blinking_; }

 private:
  struct LaserState {
    std::optional<std::chrono::microseconds> unseen_since;
    int unseen_cycles = 0;
    bool was_ever_seen = false;
    bool is_reported = false;  ///< The user has been told that it is not blinking.
  };

  /// For a cycle without a dark step, returns the frame of a laser that adds no light, if there is
  /// one. That laser may be stuck on, and then shows in all the frames. Whether it is or not, its
  /// frame is a dark frame for the other lasers.
  [[nodiscard]] std::optional<Frame> frame_of_steady_laser(
      const Cycle& cycle, std::span<const ExaminedFrame> frames) const;
  /// Notes whether a laser shows in its frame, and returns whether it counts as blinking.
  bool follow_laser(std::size_t laser, const ExaminedFrame& lit, const std::optional<Frame>& dark);

  const std::vector<std::string> names_;
  const LaserSet wanted_;
  const bool is_switched_;
  const std::string source_name_;
  const Warn warn_;
  std::array<LaserState, Laser::most> lasers_;
  std::optional<std::chrono::microseconds> waiting_since_;  ///< Since the last shot.
  std::size_t frames_waited_ = 0;
  bool is_overdue_ = false;
  std::int64_t skips_ = 0;
  std::atomic<bool> not_blinking_ = false;
};

}  // namespace rangeline
