#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include "core/interfaces/frame_source.hpp"
#include "core/media/stream_reader.hpp"

namespace rangeline {

/// What cameras and streams have in common: a thread of theirs posts frames, and next() takes them.
/// A frame that is waiting for next() gives way to a newer one, so nothing can pile up.
///
/// A JPEG is decoded in next(), unless it comes while the consumer is still busy with the frame
/// before: then a worker starts on it, and it is not dropped while that lasts. Capture never waits
/// for a decoder. Stamps count from the first frame that next() gives.
class LiveSource : public FrameSource {
 public:
  std::optional<Frame> next() final;
  void stop() final;
  [[nodiscard]] SourceInfo info() const final;
  /// Every frame that was captured is given by next(), dropped, damaged, or still waiting.
  [[nodiscard]] SourceHealth health() const final;

  [[nodiscard]] Clock::time_point deadline() const final { return deadline_; }

 protected:
  LiveSource(SourceKind kind, const std::string& name, const SourceOptions& options);

  // For the capture thread.

  void describe(const std::string& mode, double frames_per_s);
  /// `stamp.sequence` and `stamp.time` must rise; they may count from anywhere. It waits until
  /// `deadline` at most for the frame to be taken. A picture that `repeats` the one before
  /// byte for byte is as old as that, and after a second it is marked FrameFault::frozen.
  void post(Stamp stamp, RawPicture picture, bool repeats, Clock::time_point deadline = {});
  /// Frames that never reached this process.
  void count_dropped(std::int64_t frames);
  void count_damaged(const std::string& cause);
  /// Tells the user, unless the source is lost already. The next post() ends the loss.
  void report_lost(const std::string& cause);
  /// next() gives what is waiting and then nothing, or throws `failure` if there is one.
  void end(std::optional<std::string> failure = std::nullopt);

  [[nodiscard]] bool stopped() const;
  /// Sleeps, unless or until stop() is called.
  void pause(Clock::duration duration);

  /// How long no frame may come before the source counts as lost.
  static Clock::duration stall_limit(Clock::duration frame_interval);

 private:
  struct Posted {
    Stamp stamp;
    std::variant<Frame, PendingJpeg> picture;

    [[nodiscard]] bool is_being_decoded() const;
  };

  std::optional<Posted> take();
  std::optional<Frame> unpack(Posted& posted);
  /// Of those that are not being decoded, all but the `spared` newest frames. Gives how many.
  std::size_t drop_waiting(std::size_t spared);
  void warn_of_damage(std::int64_t count, const std::string& cause) const;

  const std::string name_;
  const Warn warn_;
  Decoder jpeg_decoder_;
  std::atomic<Clock::time_point> deadline_;
  // For the capture thread alone.
  Clock::time_point last_news_;
  bool frozen_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  SourceInfo info_;
  SourceHealth health_;
  std::list<Posted> posted_;  ///< Oldest first.
  bool consumer_busy_ = false;
  std::optional<Stamp> origin_;
  /// Since when next() has been waiting, and how many frames were damaged before that.
  std::optional<Clock::time_point> waiting_since_;
  std::int64_t damaged_before_wait_ = 0;
  std::optional<std::string> failure_;
  bool ended_ = false;
  bool stopped_ = false;
};

/// The time since 1970 at a moment of the steady clock.
std::chrono::microseconds unix_time_at(Clock::time_point moment);

}  // namespace rangeline
