#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/sources/shots_ahead.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// Turns a FrameReader into a FrameSource. A thread reads into a queue, so that decoding overlaps
/// with ranging. No frame is ever dropped.
class ReadAhead final : public FrameSource {
 public:
  ReadAhead(std::unique_ptr<FrameReader> reader, Warn warn, SharedSetup setup)
      : reader_(std::move(reader)),
        warn_(std::move(warn)),
        setup_(std::move(setup)),
        thread_([this] { work(); }) {}
  ~ReadAhead() override { stop(); }

  std::optional<Frame> next() override { return lit_frame_of(next_shot()); }

  std::optional<Shot> next_shot() override {
    while (std::optional<ReadResult> reading = take()) {
      if (!reading->warning.empty()) warn_(reading->warning);
      if (reading->frame) {
        reading->frame->stamp.arrival = std::chrono::steady_clock::now();
        setup_ = std::move(reading->setup);
        Shot shot(std::move(*reading->frame), std::move(reading->dark));
        shot.turns = std::move(reading->turns);
        for (Turn& turn : shot.turns) turn.frame.stamp.arrival = shot.lit.stamp.arrival;
        return shot;
      }
    }
    return std::nullopt;
  }

  std::size_t frames_waiting() const override { return frames_in_queue_; }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    clear_queue();
    changed_.notify_all();
  }

  void seek(std::int64_t position) override {
    const std::scoped_lock lock(mutex_);
    seek_to_ = position;
    clear_queue();
    ended_ = false;
    failure_ = nullptr;
    changed_.notify_all();
  }

  SourceInfo info() const override { return reader_->info(); }
  std::string origin(const Frame& frame) const override { return reader_->origin(frame); }
  SharedSetup setup() const override { return setup_; }
  SourceHealth health() const override {
    const std::scoped_lock lock(mutex_);
    return health_;
  }

 private:
  void clear_queue() {
    queue_.clear();
    frames_in_queue_ = 0;
    is_full_ = false;
  }

  std::optional<ReadResult> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopped_ || ended_ || !queue_.empty(); });
    if (stopped_) return std::nullopt;
    if (queue_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      return std::nullopt;
    }
    ReadResult reading = std::move(queue_.front());
    queue_.pop_front();
    ++(reading.frame ? health_.captured : health_.damaged);
    if (reading.frame) --frames_in_queue_;
    // Waking the thread can cost more than reading a small frame, so it sleeps until it can read
    // many.
    if (is_full_ && queue_.size() <= capacity_ / 2) {
      is_full_ = false;
      lock.unlock();
      changed_.notify_all();
    }
    return reading;
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return stopped_ || (!ended_ && !is_full_); });
      if (stopped_) return;
      const std::optional<std::int64_t> position = std::exchange(seek_to_, std::nullopt);
      lock.unlock();
      std::optional<ReadResult> reading;
      std::exception_ptr failure;
      try {
        if (position) reader_->seek(*position);
        reading = reader_->read();
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (seek_to_ || stopped_) continue;  // That came during the read, so discard the result.
      ended_ = !reading;
      failure_ = failure;
      if (reading) {
        if (reading->frame) {
          capacity_ =
              most_shots_ahead(*reading->frame, reading->dark.has_value(), reading->turns.size());
          ++frames_in_queue_;
        }
        queue_.push_back(std::move(*reading));
        is_full_ = queue_.size() >= capacity_;
      }
      changed_.notify_all();
    }
  }

  std::unique_ptr<FrameReader> reader_;
  Warn warn_;
  SharedSetup setup_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<ReadResult> queue_;
  std::atomic<std::size_t> frames_in_queue_ = 0;  ///< The entries that are not damaged frames.
  std::size_t capacity_ = fewest_shots_ahead;     ///< Follows the size of the newest frame.
  bool is_full_ = false;  ///< The queue has reached its capacity, and is not yet down to half.
  std::optional<std::int64_t> seek_to_;
  std::exception_ptr failure_;
  SourceHealth health_;
  bool ended_ = false;
  bool stopped_ = false;
  /// This is declared last, so that it is joined before the other members are destroyed.
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<FrameSource> read_ahead(std::unique_ptr<FrameReader> reader, Warn warn,
                                        SharedSetup first_setup) {
  return std::make_unique<ReadAhead>(std::move(reader), std::move(warn), std::move(first_setup));
}

}  // namespace rangeline
