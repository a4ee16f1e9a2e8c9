#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "core/interfaces/frame_source.hpp"

namespace rangeline {

/// Estimates when a stream's frames were taken, on this machine's clock.
///
/// A frame is normally dated at its time of arrival. But frames that have waited in a pipe or
/// on the network arrive late and in a burst. Each of those is dated one frame interval after the
/// previous frame, so that its age includes the wait.
class StreamClock {
 public:
  using Seconds = std::chrono::duration<double>;

  struct Times {
    /// The time since the first frame. It follows the stream's timestamps while they advance
    /// steadily.
    Seconds time{0};
    Clock::time_point taken;  ///< The estimated time of capture.
  };

  /// `frames_per_s` gives the interval between frames that have no timestamps. It is 0 if unknown.
  explicit StreamClock(double frames_per_s)
      : stated_step_(frames_per_s > 0 ? 1 / frames_per_s : 0) {}

  /// Estimates the times of a frame that was read at `now`. `stream_time_s` is the frame's own
  /// timestamp, if it has one. `reader_was_away` says that the reading thread was blocked or
  /// suspended since the previous frame, so this frame may have waited in a buffer.
  Times next(Clock::time_point now, std::optional<double> stream_time_s, bool reader_was_away) {
    // `step` is the expected time since the previous frame, and `interval` is the measured time.
    Seconds step = stream_time_s ? Seconds(*stream_time_s - last_time_s_.value_or(*stream_time_s))
                                 : stated_step_;
    last_time_s_ = stream_time_s;
    if (!last_) return *(last_ = Times{.taken = last_arrival_ = now});
    const bool steady = step > Seconds(0) && step < longest_step;
    if (!steady) step = usual_interval_;

    const Seconds interval = now - last_arrival_;
    // A single long interval is taken as a delay in transmission. A second one in a row means that
    // the source is really slower than its timestamps say.
    const bool gap = interval > step + longest_jitter;
    const bool delayed = reader_was_away || (stream_time_s && steady && gap && !after_gap_);
    // A fresh frame is one that is assumed not to have waited, so it is dated at its arrival.
    const bool fresh = step == Seconds(0) || (!delayed && interval > burst_share * step);
    const Clock::time_point taken =
        fresh ? now : std::min(now, last_->taken + std::chrono::round<Clock::duration>(step));
    if (taken == now && !reader_was_away)
      usual_interval_ += (std::min(interval, longest_averaged_interval) - usual_interval_) /
                         (usual_interval_ == Seconds(0) ? 1 : averaged_frames);
    last_arrival_ = now;
    after_gap_ = gap;
    return *(last_ = Times{last_->time + (steady ? step : taken - last_->taken), taken});
  }

  /// Call this for each new connection, whose timestamps are unrelated to the earlier ones.
  void reconnect() { last_time_s_.reset(); }

 private:
  /// A larger step between timestamps is a jump of the stream's clock.
  static constexpr Seconds longest_step{60};
  /// A frame that is later than expected by more than this has been delayed.
  static constexpr Seconds longest_jitter{0.25};
  /// A frame that arrives within this fraction of the expected interval is part of a burst.
  static constexpr double burst_share = 0.75;
  /// `usual_interval_` is a moving average over about this many frames. Each interval is capped, so
  /// that one outage does not distort it.
  static constexpr int averaged_frames = 8;
  static constexpr Seconds longest_averaged_interval{1};

  Seconds stated_step_;
  Seconds usual_interval_{0};  ///< Used when the stream gives no usable step.
  std::optional<Times> last_;
  std::optional<double> last_time_s_;
  Clock::time_point last_arrival_;  ///< When the previous frame was read.
  bool after_gap_ = false;
};

}  // namespace rangeline
