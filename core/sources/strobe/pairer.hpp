#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <optional>

#include "core/sources/strobe/light_change.hpp"

namespace rangeline {

/// Pairs a sequence of lit and dark frames into shots. It tells lit from dark by comparing the
/// pictures, not by counting, so a dropped frame costs at most one shot.
///
/// A laser either alternates with every frame, or is *held* on and off for two frames or more. With
/// a held laser, a rolling shutter shows each switching as a half-lit frame, in which only the rows
/// above or below some row have the stripe. Each cycle then gives one shot, made of the two frames
/// that are most likely to be fully lit and fully dark.
///
/// A *transition* is a frame in which the light begins to come on or to go off.
class Pairer {
 public:
  struct Options {
    /// Pairs a lit frame with the previous dark frame even if that one is already in a shot. This
    /// saves waiting for the next frame.
    bool reuse_dark_frames = false;
    /// Nearer objects show their stripe lower in the picture. See pair_held().
    bool nearer_is_down = false;
  };
  explicit Pairer(const Options& options) : options_(options) {}

  /// Takes the next frame, and returns a shot if that frame completes one. If the two pictures do
  /// not show which one is lit, `likely_lit` says whether `frame` is.
  std::optional<Shot> take(const Frame& frame, std::optional<bool> likely_lit = std::nullopt);
  /// Call it after the last frame. If that frame is lit and unpaired, returns it with the dark
  /// frame before it.
  std::optional<Shot> finish();

  /// Returns whether the laser is held for several frames. The pairer detects that within about one
  /// cycle, but may use a half-lit frame until then. Call expect_held_laser() first if the answer
  /// is known.
  [[nodiscard]] bool laser_is_held() const { return held_; }
  void expect_held_laser(bool held) { held_ = held; }

  /// Call it after take() if the frame shows a switching that rangeline commanded. The laser then
  /// counts as blinking without a regular rhythm having been seen.
  void count_as_blinking() { blinked_at_ = recent_.front().stamp.time; }

  /// Returns 1 if the light came on in the last frame, -1 if it went off, and otherwise 0.
  [[nodiscard]] int last_sign() const { return sign_; }
  [[nodiscard]] bool has_unpaired_frame() const { return !recent_.empty() && unpaired_; }
  [[nodiscard]] bool has_seen_transition() const { return transition_sign_ != 0; }
  [[nodiscard]] std::int64_t frames_since_transition() const { return frames_since_transition_; }
  /// Returns how long ago the laser was last seen to blink regularly, by the frames' timestamps.
  [[nodiscard]] std::chrono::microseconds time_without_blinking() const {
    return recent_.empty() ? std::chrono::microseconds(0)
                           : recent_.front().stamp.time - blinked_at_;
  }

 private:
  void follow_rhythm(bool is_unbroken);
  std::optional<Shot> pair_alternating(const LightChange& change, std::optional<bool> likely_lit);
  std::optional<Shot> pair_held(int previous_sign);

  Options options_;
  std::int64_t frames_ = 0;    ///< How many frames have been taken.
  std::deque<Frame> recent_;   ///< Up to three recent frames, newest first.
  bool unpaired_ = false;      ///< The newest frame is not yet in a shot.
  std::optional<Frame> dark_;  ///< The frame before the light last came on.
  /// The frame before `dark_` if that was equally dark, and otherwise `dark_` itself.
  std::optional<Frame> earlier_dark_;
  bool lit_first_ = true;     ///< The order of the last pair whose order was clear.
  int sign_ = 0;              ///< See last_sign().
  int seen_sign_ = 0;         ///< What light_change() found, which `sign_` may overrule.
  int same_sign_frames_ = 0;  ///< How many successive frames have had that sign.
  bool held_ = false;

  int transition_sign_ = 0;  ///< The sign of the last transition, or 0 if there was none.
  std::int64_t frames_since_transition_ = 0;
  /// Since the last transition, no frame has been dropped and the scene has stayed the same.
  bool unbroken_since_transition_ = false;
  /// The last two intervals between transitions, in frames, newest first.
  std::array<std::int64_t, 2> transition_gaps_{};
  bool was_regular_ = false;  ///< The last interval fitted the rhythm of those before it.
  std::chrono::microseconds blinked_at_{0};
};

}  // namespace rangeline
