#pragma once

#include <deque>
#include <optional>

#include "core/sources/strobe/pairer.hpp"

namespace rangeline {

/// Decides, frame by frame, whether a laser that rangeline switches is to be on.
///
/// It begins with one long flash. The frames until the flash shows give the camera's lag. If the
/// light then rises over two frames, a rolling shutter has caught the laser half on. In that case,
/// or if the flash is never seen, the laser is *held* on and off for two frames each. Otherwise it
/// changes with every frame.
class Blinker {
 public:
  /// With `always_hold` the laser is held even if no half-lit frame was seen. That is safer,
  /// because the rows that the shutter catches half lit may have had no stripe during the flash.
  explicit Blinker(bool always_hold = false) : always_hold_(always_hold) {}

  /// Call it after each Pairer::take(). Returns whether to switch the laser on or off now.
  bool next(const Pairer& pairer);

  /// Returns whether the initial flash is still in progress.
  [[nodiscard]] bool measuring() const { return hold_frames_ == 0; }
  [[nodiscard]] bool holds() const { return hold_frames_ == 2; }
  /// Predicts from the commands and the lag whether the next frame is lit. Returns nothing if the
  /// lag is not known.
  [[nodiscard]] std::optional<bool> likely_lit() const;

 private:
  void measure(const Pairer& pairer);

  bool always_hold_;
  int dark_frames_before_flash_ = 2;  ///< How many frames the laser is off before the flash.
  bool may_measure_again_ = false;    ///< The first flash was not seen.
  std::deque<bool> commands_;         ///< The recent results of next(), newest first.
  std::int64_t frames_ = 0;           ///< Since the measurement or the blinking began.
  std::optional<int> lag_frames_;     ///< From a command to the first frame that shows it fully.
  int hold_frames_ = 0;  ///< How many frames each state lasts. It is 0 while measuring.
};

}  // namespace rangeline
