#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "core/interfaces/frame_source.hpp"

namespace rangeline {

/// Tells when a stream's frames were taken. That is when they come, unless they have waited in a
/// pipe or on the network: then they follow the frame before at the stream's own pace.
class StreamClock {
 public:
  using Seconds = std::chrono::duration<double>;

  struct Times {
    Seconds time{0};  ///< Since the first frame: by the stream's clock, where that runs steadily.
    Clock::time_point taken;
  };

  /// `frames_per_s` spaces frames that have no times, and is 0 if nobody has stated it.
  explicit StreamClock(double frames_per_s)
      : stated_step_(frames_per_s > 0 ? 1 / frames_per_s : 0) {}

  /// `unattended`: nobody was reading for a while, so the frame may have been there for long.
  Times next(Clock::time_point now, std::optional<double> stream_time_s, bool unattended) {
    Seconds step = stream_time_s ? Seconds(*stream_time_s - last_time_s_.value_or(*stream_time_s))
                                 : stated_step_;
    last_time_s_ = stream_time_s;
    if (!last_) return *(last_ = Times{.taken = came_ = now});
    const bool steady = step > Seconds(0) && step < Seconds(60);
    if (!steady) step = usual_interval_;

    const Seconds interval = now - came_;
    // One long wait is a hold-up on the way. A second shows a source that is slower than its clock.
    const bool gap = interval > step + Seconds(0.25);
    const bool held_up = unattended || (stream_time_s && steady && gap && !after_gap_);
    const bool fresh = step == Seconds(0) || (!held_up && interval > 0.75 * step);
    const Clock::time_point taken =
        fresh ? now : std::min(now, last_->taken + std::chrono::round<Clock::duration>(step));
    if (taken == now && !unattended)
      usual_interval_ += (std::min(interval, Seconds(1)) - usual_interval_) /
                         (usual_interval_ == Seconds(0) ? 1 : 8);
    came_ = now;
    after_gap_ = gap;
    return *(last_ = Times{last_->time + (steady ? step : taken - last_->taken), taken});
  }

  /// A new connection has a clock of its own.
  void reconnect() { last_time_s_.reset(); }

 private:
  Seconds stated_step_;
  Seconds usual_interval_{0};
  std::optional<Times> last_;
  std::optional<double> last_time_s_;
  Clock::time_point came_;
  bool after_gap_ = false;
};

}  // namespace rangeline
