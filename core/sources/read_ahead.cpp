#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// Turns a FrameReader into a FrameSource. A thread reads into a short queue, so that decoding
/// overlaps with ranging. No frame is ever dropped.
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

  void stop() override {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

  void seek(std::int64_t position) override {
    const std::scoped_lock lock(mutex_);
    seek_to_ = position;
    queue_.clear();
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
  static constexpr std::size_t frames_ahead = 2;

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
    changed_.notify_all();
    return reading;
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return stopped_ || (!ended_ && queue_.size() < frames_ahead); });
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
      if (seek_to_) continue;  // A seek came during the read, so discard the result.
      ended_ = !reading;
      failure_ = failure;
      if (reading) queue_.push_back(std::move(*reading));
      changed_.notify_all();
    }
  }

  std::unique_ptr<FrameReader> reader_;
  Warn warn_;
  SharedSetup setup_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<ReadResult> queue_;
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
