#pragma once

#include <array>
#include <span>
#include <string>

#include "core/sources/strobe/frame_evidence.hpp"

namespace rangeline {

/// Says whether a run of frames is one whole cycle of the lasers, with each frame at the right
/// step.
struct Judgement {
  enum class Kind {
    proven,     ///< The frames themselves show it.
    plausible,  ///< They show nothing against it, so counting frames may decide.
    doubtful
  };
  Kind kind = Kind::plausible;
  /// Why the frames are `doubtful`, in words for the user. It is empty for the other kinds.
  std::string doubt;
};

/// Checks frames against a cycle. Besides each frame's own evidence, it uses where each laser's
/// stripe was in the last cycle that was accepted, since stripes move little from one to the next.
class CycleJudge {
 public:
  CycleJudge(Cycle cycle, std::vector<std::string> lasers)
      : cycle_(std::move(cycle)), lasers_(std::move(lasers)) {}

  [[nodiscard]] const Cycle& cycle() const { return cycle_; }

  /// `frames` has a frame for each step. `follows_dark_frame` says that the cycle has a single dark
  /// step, and that the frames of all its other steps show a stripe. A frame's position after the
  /// dark frame then shows which laser it belongs to.
  [[nodiscard]] Judgement judge(std::span<const FrameEvidence> frames,
                                bool follows_dark_frame) const;

  /// Remembers the stripes of a cycle that has been accepted.
  void accept(std::span<const FrameEvidence> frames);

 private:
  struct LastStripe {
    StripeSketch stripe;
    float moved_px = 0;  ///< How far it had moved since the cycle before.
  };

  /// Returns the laser whose last stripe is where this frame's is, if that holds for only one.
  [[nodiscard]] std::optional<int> laser_resembled_by(const FrameEvidence& frame) const;
  [[nodiscard]] Judgement doubt(const FrameEvidence& frame, int step, std::string_view what) const;

  Cycle cycle_;
  std::vector<std::string> lasers_;
  std::array<LastStripe, Laser::most> last_;
};

}  // namespace rangeline
