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

/// The base class of cameras and streams. The subclass's capture thread calls post() for each
/// frame, and the consumer takes frames with next(). A waiting frame is dropped when a newer one
/// comes, or with a backlog when it is 4 ms older, so latency and memory stay bounded. Frame
/// numbers and times count from the first frame that next() returns.
///
/// The capture thread never decodes a JPEG. Normally next() does. If a JPEG arrives while the
/// consumer is still busy with the previous frame, a worker thread starts on it, and it is not
/// dropped while the worker runs.
class LiveSource : public FrameSource {
 public:
  std::optional<Frame> next() final;
  void stop() final;
  [[nodiscard]] SourceInfo info() const final;
  /// Every captured frame has been returned by next(), dropped, counted as damaged, or is still
  /// waiting.
  [[nodiscard]] SourceHealth health() const final;

  [[nodiscard]] std::size_t frames_waiting() const final;
  void keep_backlog() final;

  [[nodiscard]] Clock::time_point deadline() const final { return deadline_; }

 protected:
  LiveSource(SourceKind kind, const std::string& name, const SourceOptions& options);

  // The subclass calls these functions from its capture thread.

  /// Sets the mode and rate that info() reports.
  void describe(const std::string& mode, double frames_per_s);
  /// Hands a frame to the consumer, and waits until `deadline` at most for it to be taken.
  /// `stamp.sequence` and `stamp.time` must increase, but may start anywhere.
  ///
  /// `repeats` says that the picture is identical to the previous one. It then keeps that picture's
  /// arrival time, and after a second of repeats it is marked FrameFault::frozen.
  void post(Stamp stamp, RawPicture picture, bool repeats, Clock::time_point deadline = {});
  /// Counts frames that were lost before they reached this process.
  void count_dropped(std::int64_t frames);
  void count_damaged(const std::string& cause);
  /// Marks the source as lost until the next post(), and warns the user once.
  void report_lost(const std::string& cause);
  /// Ends the source. After any waiting frame, next() returns nothing, or throws `failure` if it is
  /// given.
  void end(std::optional<std::string> failure = std::nullopt);

  [[nodiscard]] bool stopped() const;
  /// Sleeps for `duration`, or until stop() is called.
  void pause(Clock::duration duration);

  /// Returns how long a source may go without a frame before it counts as stalled.
  static Clock::duration stall_limit(Clock::duration frame_interval);

 private:
  struct QueuedFrame {
    Stamp stamp;
    std::variant<Frame, PendingJpeg> picture;

    [[nodiscard]] bool is_being_decoded() const;
  };

  /// Waits for a frame, and removes it from the queue. Returns nothing once the source has ended.
  std::optional<QueuedFrame> take();
  /// Finishes decoding a frame. If it is damaged, counts it and returns nothing.
  std::optional<Frame> finish_decoding(QueuedFrame& queued);
  /// Drops all waiting frames except the `spared` newest, any backlog, and those that a worker is
  /// decoding. Returns how many it dropped. The caller must hold `mutex_`.
  std::size_t drop_waiting(std::size_t spared);
  void warn_of_damage(std::int64_t count, const std::string& cause) const;

  const std::string name_;
  const Warn warn_;
  Decoder jpeg_decoder_;
  std::atomic<Clock::time_point> deadline_;
  // Only the capture thread uses these two members.
  Clock::time_point last_change_;  ///< When the picture last changed.
  bool frozen_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  SourceInfo info_;
  SourceHealth health_;
  std::list<QueuedFrame> queue_;  ///< Oldest first.
  bool consumer_busy_ = false;    ///< The consumer has a frame, and is not waiting for the next.
  std::optional<Stamp> first_stamp_;  ///< The stamp of the first frame that next() returned.
  /// When next() began to wait, and how many frames had been damaged by then.
  std::optional<Clock::time_point> waiting_since_;
  std::int64_t damaged_before_wait_ = 0;
  std::optional<std::string> failure_;
  bool keeps_backlog_ = false;
  bool ended_ = false;
  bool stopped_ = false;
};

/// Converts a moment of the steady clock to the time since 1970.
std::chrono::microseconds unix_time_at(Clock::time_point moment);

}  // namespace rangeline
