// Chooses the stage that turns a source's frames into shots.

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"
#include "core/sources/strobe/stages.hpp"
#include "core/sources/turntable/stepped_table.hpp"

namespace rangeline {
namespace {

/// Runs a live source of strobed shots on its own thread, and keeps only its newest shot. So a slow
/// consumer loses whole shots, and the laser keeps blinking at the camera's rate.
class NewestShot final : public SourceWrapper {
 public:
  explicit NewestShot(std::unique_ptr<FrameSource> shots)
      : SourceWrapper(std::move(shots)), thread_([this] { run(); }) {}
  ~NewestShot() override { stop(); }

  std::optional<Shot> next_shot() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopped_ || ended_ || newest_; });
    if (stopped_) return std::nullopt;
    if (!newest_ && failure_) std::rethrow_exception(failure_);
    changed_.notify_all();
    return std::exchange(newest_, std::nullopt);
  }

  /// Only the thread reads from the inner source, and it switches the lasers by the newest frame.
  std::size_t frames_waiting() const override { return 0; }
  void keep_backlog() override {}

  void stop() override {
    inner().stop();
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

  SourceHealth health() const override {
    SourceHealth health = inner().health();
    health.dropped += dropped_frames_;
    return health;
  }

 private:
  void run() {
    std::exception_ptr failure;
    try {
      while (std::optional<Shot> shot = inner().next_shot()) {
        std::unique_lock lock(mutex_);
        if (const std::optional<Shot> old = std::exchange(newest_, std::move(shot)))
          dropped_frames_ +=
              std::max<std::int64_t>(std::ssize(old->turns), 1) + (old->dark ? 1 : 0);
        changed_.notify_all();
        changed_.wait_until(lock, deadline(), [&] { return stopped_ || !newest_; });
      }
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    failure_ = failure;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Shot> newest_;
  std::exception_ptr failure_;
  bool ended_ = false;
  bool stopped_ = false;
  std::atomic<std::int64_t> dropped_frames_ = 0;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<FrameSource> strobed(std::unique_ptr<FrameSource> frames, const StrobePlan& plan,
                                     const SourceOptions& options, std::vector<NamedStep> names) {
  if (turns_table(plan, options)) return in_table_steps(std::move(frames), plan, options);
  const bool live = frames->info().live;
  auto lasers = plan.wires.empty()
                    ? nullptr
                    : std::make_unique<LaserSwitch>(plan.wires, plan.wanted, options.warn);
  std::unique_ptr<FrameSource> shots;
  if (plan.kind != StrobePlan::Kind::in_turn) {
    shots = in_pairs(std::move(frames), std::move(lasers), options);
  } else if (lasers) {
    shots = in_switched_turns(std::move(frames), std::move(lasers), plan, options.warn);
  } else {
    shots = in_external_turns(std::move(frames), plan, options, std::move(names));
  }
  if (live) return std::make_unique<NewestShot>(std::move(shots));
  return shots;
}

}  // namespace rangeline
