#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "rangeline/frame.hpp"

namespace rangeline {

/// Estimates how many frames a live source failed to capture while it was stalled or disconnected.
/// Such an outage leaves no gap in the frame numbers, but a conveyor belt moves on meanwhile, so a
/// sweep has to allow for it. The count comes from the timestamps and the usual frame interval.
class OutageCounter {
 public:
  /// Set `times_are_arrivals` for a stream, whose frames are stamped when they arrive. If they
  /// usually arrive faster than a camera's, the stream is a piped file and its pauses are ignored.
  explicit OutageCounter(bool times_are_arrivals) : times_are_arrivals_(times_are_arrivals) {}

  /// Call this for each frame in order. Returns the total number of frames missed before this one.
  /// After a pause it returns nothing until frames come at their usual pace again, because a burst
  /// of frames may follow and show that they were only delayed.
  std::optional<std::int64_t> missed_before(const Stamp& stamp);

 private:
  /// The history of one of a frame's two timestamps, Stamp::time and Stamp::unix_time. An outage
  /// may show in only one of them.
  struct Timeline {
    std::deque<double> intervals_s;  ///< The recent intervals between frames.
    double last_s = 0;               ///< The time of the previous frame.
    double before_pause_s = 0;       ///< The time of the last frame before the undecided pause.
  };
  /// Returns nothing while there are too few intervals, and for a piped file.
  [[nodiscard]] std::optional<double> usual_interval_s(const Timeline& timeline) const;

  bool times_are_arrivals_;
  std::array<Timeline, 2> timelines_;
  std::optional<std::int64_t> last_frame_;
  /// Set while it is undecided whether a pause was an outage or a delay.
  std::optional<std::int64_t> frame_before_pause_;
  std::int64_t missed_ = 0;
};

}  // namespace rangeline
