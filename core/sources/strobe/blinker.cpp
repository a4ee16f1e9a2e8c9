#include "core/sources/strobe/blinker.hpp"

namespace rangeline {
namespace {

/// An alternating laser is held instead if no transition shows for this many frames beyond the lag.
constexpr int overdue_frames = 4;
/// A flash that has not shown after this many frames is taken to have been missed.
constexpr int longest_laser_lag_frames = 12;

}  // namespace

bool Blinker::next(const Pairer& pairer) {
  ++frames_;
  if (measuring()) {
    measure(pairer);
  } else if (may_measure_again_ && pairer.has_seen_transition() &&
             pairer.time_without_blinking().count() == 0) {
    // The controller missed the first flash but responds now, so measure again. Stay dark for long
    // enough that the commands already sent have shown in the frames.
    may_measure_again_ = false;
    dark_frames_before_flash_ = longest_laser_lag_frames;
    hold_frames_ = 0;
    frames_ = 0;
  }
  // If the changes stop showing, every frame may have become half lit, because the exposure is
  // longer or the stripe has moved to other rows. Holding the laser cures that.
  if (hold_frames_ == 1 && pairer.frames_since_transition() > *lag_frames_ + overdue_frames) {
    hold_frames_ = 2;
    lag_frames_.reset();
  }
  const bool on =
      measuring() ? frames_ > dark_frames_before_flash_ : frames_ / hold_frames_ % 2 == 1;
  commands_.push_front(on);
  commands_.resize(longest_laser_lag_frames + 1);
  return on;
}

void Blinker::measure(const Pairer& pairer) {
  const int since_flash = static_cast<int>(frames_) - dark_frames_before_flash_ - 1;
  const bool rises = since_flash > 0 && pairer.last_sign() > 0;
  if (lag_frames_) {
    // The light rose in the previous frame. If it rises again, that frame was only half lit.
    hold_frames_ = rises || always_hold_ ? 2 : 1;
    if (rises) ++*lag_frames_;
  } else if (rises) {
    lag_frames_ = since_flash;
  } else if (since_flash >= longest_laser_lag_frames) {
    hold_frames_ = 2;
    may_measure_again_ = dark_frames_before_flash_ < longest_laser_lag_frames;
  }
  if (!measuring()) frames_ = 0;
}

std::optional<bool> Blinker::likely_lit() const {
  return lag_frames_ && !measuring() ? std::optional(commands_.at(*lag_frames_ - 1)) : std::nullopt;
}

}  // namespace rangeline
