#pragma once

#include <array>
#include <span>
#include <string>

#include "core/sources/strobe/frame_evidence.hpp"

namespace rangeline {

/// Whether some frames are one whole cycle of the lasers.
struct Judgement {
  enum class Kind {
    proven,     ///< The frames themselves show it.
    plausible,  ///< They show nothing against it, so counting frames may decide.
    doubtful
  };
  Kind kind = Kind::plausible;
  std::string doubt;  ///< For the user: what speaks against it.
};

/// Checks frames against a cycle. Besides each frame's own evidence, it uses where each laser's
/// stripe was in the last cycle that was accepted, since stripes move little from one to the next.
class CycleJudge {
 public:
  CycleJudge(Cycle cycle, std::vector<std::string> lasers)
      : cycle_(std::move(cycle)), lasers_(std::move(lasers)) {}

  [[nodiscard]] const Cycle& cycle() const { return cycle_; }

  /// `frames` has a frame for each step. `follows_dark_frame` says that the cycle has a single dark
  /// step, and that all the frames between it and the neighbouring dark frames are lit. Their order
  /// then shows which laser is which.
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
