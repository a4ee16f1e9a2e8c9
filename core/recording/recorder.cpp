#include "core/recording/recorder.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "core/base/text.hpp"
#include "core/recording/take_writer.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// A write beyond `ulimit -f`, or into a closed pipe, is to fail rather than kill the program.
void block_write_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

struct Recorder::State {
  using Take = recording::Take;

  State(const std::filesystem::path& path, const SourceInfo& source, const RecorderOptions& options)
      : name(path),
        live(source.live),
        frames_per_s(source.frames_per_s > 0 ? source.frames_per_s : 30),
        warn(options.warn),
        writer(path, options.overwrite, frames_per_s),
        thread([this] { run(); }) {}

  /// What waits here dies with the program, so it is less than a second's worth.
  [[nodiscard]] bool has_room(const Frame& frame) const {
    constexpr std::size_t most_bytes = 128 << 20;
    return queue.size() < 2 || (live && static_cast<double>(queue.size()) < 0.75 * frames_per_s &&
                                queue.size() * frame.bytes().size() < most_bytes);
  }

  void run() {
    block_write_signals();
    try {
      while (const std::optional<Take> take = next_take()) {
        writer.write(*take);
        const auto time_left = writer.time_left();
        const std::scoped_lock lock(mutex);
        ++status.frames_written;
        status.bytes_written = writer.file().size_bytes();
        status.time_left = time_left;
      }
      writer.file().finish();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex);
      failure = concat(name, ": the recording ended early: ", error.what(), ". The file holds the ",
                       status.frames_written, " frames before that.");
      queue.clear();
      changed.notify_all();
    }
  }

  std::optional<Take> next_take() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closing || !queue.empty(); });
    if (queue.empty()) return std::nullopt;
    Take take = std::move(queue.front());
    queue.pop_front();
    changed.notify_all();
    return take;
  }

  /// Returns whether it was still open.
  bool close() {
    if (!thread.joinable()) return false;
    {
      const std::scoped_lock lock(mutex);
      closing = true;
    }
    changed.notify_all();
    thread.join();
    return true;
  }

  const std::string name;
  const bool live;
  const double frames_per_s;
  const Warn warn;
  recording::TakeWriter writer;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Take> queue;
  RecorderStatus status;
  std::optional<std::string> failure;
  bool closing = false;
  std::thread thread;
};

Recorder::Recorder(const std::filesystem::path& path, const SourceInfo& source,
                   const RecorderOptions& options) {
  try {
    std::error_code ignored;
    if (to_lower(path.extension().string()) != ".mkv") throw Error("its name must end in .mkv");
    if (std::filesystem::equivalent(path, source.name, ignored)) {
      throw Error("it is the source. Choose another name");
    }
    state_ = std::make_unique<State>(path, source, options);
  } catch (const Error& error) {
    throw Error(concat("cannot record to ", path.string(), ": ", error.what(), "."));
  }
}

Recorder::~Recorder() { state_->close(); }

void Recorder::write(const Result& result) {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  if (!state.live) {
    state.changed.wait(lock, [&] { return state.failure || state.has_room(result.frame); });
  }
  if (state.failure) throw Error(*state.failure);
  if (state.has_room(result.frame)) {
    state.queue.push_back({result.frame, result.setup});
    state.changed.notify_all();
  } else if (++state.status.frames_lost == 1) {
    lock.unlock();
    state.warn(concat(state.name, ": the disk is too slow, and the recording is losing frames. ",
                      "Use a faster disk, --pixel-format mjpeg, or a smaller --size."));
  }
}

void Recorder::finish() {
  if (!state_->close()) return;
  if (state_->failure) throw Error(*state_->failure);
  const RecorderStatus last = status();
  if (last.frames_written == 0)
    state_->warn(state_->name + ": no frame came, so nothing was recorded.");
  if (last.frames_lost > 0) {
    state_->warn(concat(state_->name, ": the disk was too slow: ", last.frames_lost, " of ",
                        last.frames_lost + last.frames_written, " frames were lost."));
  }
}

RecorderStatus Recorder::status() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->status;
}

std::string to_text(const RecorderStatus& status) {
  std::string text = fmt::format("{} frames, {:.1f} MB", status.frames_written,
                                 static_cast<double>(status.bytes_written) / 1e6);
  if (status.frames_lost > 0) text += fmt::format(", {} lost", status.frames_lost);
  if (!status.time_left) return text;
  const std::int64_t seconds = status.time_left->count();
  const std::int64_t minutes = seconds / 60;
  if (minutes < 2) return fmt::format("{}, room for {} s more", text, seconds);
  if (minutes < 60) return fmt::format("{}, room for {} min more", text, minutes);
  return fmt::format("{}, room for {} h {} min more", text, minutes / 60, minutes % 60);
}

}  // namespace rangeline
