#include "core/sinks/outputs.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>

#include "core/files/atomic_file.hpp"
#include "core/scan/without_pose.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {

/// One sink, with its queue and the thread that writes to it.
class Outputs::Output {
 public:
  Output(Outputs& owner, OutputChoice chosen, std::unique_ptr<Sink> sink, const SourceInfo& source)
      : choice(std::move(chosen)),
        owner_(owner),
        sink_(std::move(sink)),
        max_queued_frames_(source.live ? max_live_delay_s * frames_per_s_of(source) : 0),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  void write(const Result& result) {
    constexpr std::size_t max_queued_bytes = 128 << 20;
    std::unique_lock lock(mutex_);
    if (!accepts(result)) return;
    last_sequence_ = result.scan.stamp.sequence;
    // Two results may always be queued. A live source may queue more, up to a limit in time and a
    // limit in memory.
    const bool has_room = changed_.wait_until(lock, result.deadline, [&] {
      const std::size_t count = queue_.size();
      return closed_ || finishing_ || count < 2 ||
             (static_cast<double>(count) < max_queued_frames_ &&
              count * result.shot.lit.layout().size_bytes() < max_queued_bytes);
    });
    // An output that is being finished takes no more, or a slow one would never get to its end.
    if (closed_ || finishing_) return;
    queue_.push_back({result, std::max(result.deadline, Clock::now())});
    if (result.lacks_pose) keep_only_verdict(queue_.back().result.scan);
    changed_.notify_all();
    if (!has_room) drop_oldest(lock);
  }

  /// Blocks until the queue has been written and the sink is closed.
  void finish() {
    std::unique_lock lock(mutex_);
    finishing_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return closed_; });
  }

  /// Returns nothing once the output is closed.
  [[nodiscard]] std::optional<OutputStatus> status() const {
    const std::scoped_lock lock(mutex_);
    return closed_ ? std::nullopt : std::optional(status_);
  }

  const OutputChoice choice;

 private:
  /// How long a live result may stay queued. The queue is lost if the program is killed, so it
  /// holds less than a second.
  static constexpr std::chrono::milliseconds max_live_delay{750};
  static constexpr double max_live_delay_s = std::chrono::duration<double>(max_live_delay).count();
  /// The same limit when the reader of a pipe is the cause, so that it soon gets a fresh result.
  static constexpr std::chrono::milliseconds max_delay_for_slow_reader{200};

  [[nodiscard]] std::string name() const {
    return choice.path == "-" ? "standard output" : choice.path;
  }

  /// Whether this output takes the result. Files take each frame number only once.
  [[nodiscard]] bool accepts(const Result& result) const {
    const bool carries_verdict = choice.kind != OutputKind::recording &&
                                 choice.kind != OutputKind::ply && choice.kind != OutputKind::png;
    // A scan without a pose is left out, except for its verdict. Its frame is still recorded.
    if (result.lacks_pose && choice.kind != OutputKind::recording &&
        !(carries_verdict && result.scan.guard))
      return false;
    // ROS subscribers get every result, even after a seek back.
    if (choice.kind == OutputKind::ros) return true;
    // The result for a missing frame repeats the previous number and holds only the guard's
    // verdict.
    if (result.scan.stamp.fault == FrameFault::missing) return carries_verdict;
    return result.scan.stamp.sequence > last_sequence_;
  }

  /// Takes the points out of a scan without a pose.
  void keep_only_verdict(Scan& scan) const {
    if (choice.kind == OutputKind::recording) return;
    erase_points(scan);
    if (choice.kind != OutputKind::ros && choice.kind != OutputKind::mcap) return;
    // In ROS an empty cloud would mean free space. None is sent for a missing frame.
    scan.stamp.fault = FrameFault::missing;
    for (ScanPart& part : scan.parts) part.stamp.fault = FrameFault::missing;
  }

  /// Drops the oldest queued result, and warns the first time that this happens.
  void drop_oldest(std::unique_lock<std::mutex>& lock) {
    queue_.pop_front();
    if (++status_.frames_lost > 1) return;
    lock.unlock();
    owner_.warn_(name() + (choice.kind == OutputKind::recording
                               ? ": the disk is too slow, and the recording is losing frames. Use "
                                 "a faster disk, --pixel-format mjpeg, or a smaller --size."
                               : " is too slow, and is losing frames."));
    lock.lock();
  }

  /// Keeps a live source's results fresh. A pipe could buffer hundreds of short lines, and a slow
  /// reader would then always be that far behind. So this waits until the reader has taken the last
  /// result, and then drops the queued results that are too old, except for the newest.
  void drop_stale_results(std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
    using namespace std::chrono_literals;
    // A source that is not live sets no deadline, and loses nothing.
    if (queue_.front().due == Clock::time_point::max()) return;
    bool reader_was_behind = false;
    while (!finishing_ && !stop.stop_requested() && sink_->reader_is_behind()) {
      changed_.wait_for(lock, 1ms);
      reader_was_behind = true;
    }
    const Clock::time_point too_old =
        Clock::now() - (reader_was_behind ? max_delay_for_slow_reader : max_live_delay);
    while (queue_.size() > 1 && queue_.front().due < too_old) drop_oldest(lock);
  }

  /// The body of the output's thread.
  void run(const std::stop_token& stop) {
    // With these signals blocked, a write beyond `ulimit -f` or into a closed pipe fails with an
    // error instead of killing the program.
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGXFSZ, SIGPIPE}) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    try {
      if (write_until_finished(stop)) finish_sink(status().value());
    } catch (const ClosedPipe&) {
      owner_.reader_left_ = true;
    } catch (const std::exception& error) {
      owner_.failed_ = true;
      owner_.report_failure_(error.what());
    }
    sink_.reset();
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    queue_.clear();
    changed_.notify_all();
  }

  /// Returns true if finish() was called, and false if the output is being destroyed without it.
  bool write_until_finished(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return finishing_ || !queue_.empty(); }) &&
           !queue_.empty()) {
      drop_stale_results(lock, stop);
      const Result result = std::move(queue_.front().result);
      queue_.pop_front();
      changed_.notify_all();
      lock.unlock();
      sink_->write(result);
      const DiskUse disk = sink_->disk_use();
      lock.lock();
      status_ = {status_.frames_written + 1, status_.frames_lost, disk};
    }
    return finishing_;
  }

  void finish_sink(const OutputStatus& last) {
    sink_->finish();
    if (last.frames_lost > 0)
      owner_.warn_(fmt::format("{} was too slow: {} of {} frames were lost.", name(),
                               last.frames_lost, last.frames_lost + last.frames_written));
    if (choice.kind == OutputKind::recording && last.frames_written > 0)
      owner_.inform_(fmt::format("recorded {}: {}.", name(), to_text(last)));
  }

  Outputs& owner_;
  std::unique_ptr<Sink> sink_;
  const double max_queued_frames_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  struct QueuedResult {
    Result result;
    Clock::time_point due;  ///< The result's deadline, or when it was queued if that was later.
  };
  std::deque<QueuedResult> queue_;
  std::int64_t last_sequence_ = -1;
  OutputStatus status_;
  bool finishing_ = false;
  bool closed_ = false;
  std::jthread thread_;
};

void Outputs::open(const OutputOptions& options, const SourceInfo& source, const Rig& rig,
                   const HealthQuery& query_health) {
  std::vector<std::shared_ptr<Output>> outputs = open_outputs();
  for (const OutputChoice& choice : chosen_outputs(options)) {
    if (choice.kind == OutputKind::ply || choice.kind == OutputKind::mcap)
      require_calibrated(rig, choice.path);
    if (choice.kind == OutputKind::ros) require_calibrated(rig, "to ROS 2");
    outputs.push_back(std::make_shared<Output>(
        *this, choice, open_sink(choice, options, source, warn_, query_health), source));
  }
  const std::scoped_lock lock(mutex_);
  outputs_ = outputs;
}

void Outputs::add(const std::filesystem::path& path, std::unique_ptr<Sink> sink,
                  const SourceInfo& source) {
  const std::scoped_lock lock(mutex_);
  outputs_.push_back(std::make_shared<Output>(*this, OutputChoice{path, OutputKind::csv},
                                              std::move(sink), source));
}

std::vector<std::shared_ptr<Outputs::Output>> Outputs::open_outputs() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Output>> open = outputs_;
  std::erase_if(open, [](const auto& output) { return !output->status(); });
  return open;
}

void Outputs::write(const Result& result) {
  for (const auto& output : open_outputs()) output->write(result);
}

void Outputs::finish(std::optional<OutputKind> kind) {
  for (const auto& output : open_outputs()) {
    if (!kind || output->choice.kind == kind) output->finish();
  }
}

std::optional<OutputStatus> Outputs::recording() const {
  for (const auto& output : open_outputs()) {
    if (output->choice.kind == OutputKind::recording) return output->status();
  }
  return std::nullopt;
}

std::string to_text(const OutputStatus& status) {
  std::string text = fmt::format("{} frames, {:.1f} MB", status.frames_written,
                                 static_cast<double>(status.disk.bytes_written) / 1e6);
  if (status.frames_lost > 0) text += fmt::format(", {} lost", status.frames_lost);
  if (!status.disk.time_left) return text;
  const std::int64_t seconds = status.disk.time_left->count();
  const std::int64_t minutes = seconds / 60;
  if (minutes < 2) return fmt::format("{}, room for {} s more", text, seconds);
  if (minutes < 60) return fmt::format("{}, room for {} min more", text, minutes);
  return fmt::format("{}, room for {} h {} min more", text, minutes / 60, minutes % 60);
}

}  // namespace rangeline
