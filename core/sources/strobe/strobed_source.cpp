#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"
#include "core/sources/strobe/blinker.hpp"
#include "core/sources/strobe/laser_switch.hpp"

namespace rangeline {
namespace {

using namespace std::chrono_literals;

/// Turns a source's frames into lit and dark pairs with a Pairer, and warns if the laser stops
/// blinking. If it has a wire, it also switches the laser after every frame, as a Blinker decides.
class StrobedSource final : public SourceWrapper {
 public:
  StrobedSource(std::unique_ptr<FrameSource> frames, std::unique_ptr<LaserWire> wire,
                const SourceOptions& options)
      : SourceWrapper(std::move(frames)),
        name_(inner().info().name),
        warn_(options.warn),
        pairing_{.reuse_dark_frames = inner().info().live,
                 .nearer_is_down = options.nearer_is_down ||
                                   (setup() && source_options_for(setup()->rig).nearer_is_down)},
        pairer_(pairing_),
        blinker_(options.guarded) {
    if (wire) switch_.emplace(std::move(wire), warn_);
  }

  std::optional<Shot> next_shot() override {
    if (!switch_ && !std::exchange(has_previewed_, true)) preview();
    while (const std::optional<Frame> frame = next_frame()) {
      std::optional<Shot> shot =
          pairer_.take(*frame, switch_ ? blinker_.likely_lit() : std::nullopt);
      if (switch_) switch_laser();
      report_blinking(pairer_.time_without_blinking() > blinking_timeout &&
                      ++quiet_frames_ > most_quiet_frames);
      if (!shot || (switch_ && blinker_.measuring()) || shot->lit.stamp.sequence < first_wanted_)
        continue;
      has_given_shot_ = true;
      FrameFault& fault = shot->lit.stamp.fault;
      if (not_blinking_ && fault == FrameFault::none) fault = FrameFault::not_blinking;
      return shot;
    }
    return finish();
  }

  void stop() override {
    stopped_ = true;
    inner().stop();
  }

  void seek(std::int64_t position) override {
    // With a held laser, a shot's dark frame may lie this far before its lit frame.
    constexpr std::int64_t lead_in_frames = 4;
    first_wanted_ = position - position % 2;
    inner().seek(std::max<std::int64_t>(first_wanted_ - lead_in_frames, 0));
    pairer_ = Pairer(pairing_);
    previewed_.clear();
    has_previewed_ = false;
  }

  SourceInfo info() const override {
    SourceInfo info = inner().info();
    info.strobed = true;
    return info;
  }

  SourceHealth health() const override {
    SourceHealth health = inner().health();
    health.not_blinking = not_blinking_;
    return health;
  }

 private:
  // A laser that has stopped blinking must be reported within a second, so this is a little less.
  static constexpr auto blinking_timeout = 800ms;
  // The timeout must also have been exceeded on more frames than this, so that a slow or stalled
  // camera does not raise the warning by itself.
  static constexpr int most_quiet_frames = 2;

  /// Reads the first frames ahead to find out whether the laser is held, so that not even the first
  /// shot contains a half-lit frame.
  void preview() {
    constexpr std::size_t frames_of_a_cycle = 6;
    Pairer trial(pairing_);
    while (previewed_.size() < frames_of_a_cycle && !trial.laser_is_held()) {
      const std::optional<Frame> frame = inner().next();
      if (!frame) break;
      previewed_.push_back(*frame);
      trial.take(*frame);
    }
    pairer_.expect_held_laser(trial.laser_is_held());
  }

  std::optional<Frame> next_frame() {
    if (previewed_.empty() || stopped_) return inner().next();
    Frame frame = std::move(previewed_.front());
    previewed_.pop_front();
    return frame;
  }

  void switch_laser() {
    const bool was_measuring = blinker_.measuring();
    if (was_measuring && (pairer_.last_sign() > 0 || has_given_shot_)) pairer_.count_as_blinking();
    const bool on = blinker_.next(pairer_);
    if (was_measuring || blinker_.holds()) pairer_.expect_held_laser(blinker_.holds());
    switch_->set(on);
    inner().switch_simulated_laser(on);
  }

  /// Warns when the laser stops or resumes blinking.
  void report_blinking(bool not_blinking) {
    if (not_blinking_.exchange(not_blinking) == not_blinking) return;
    if (!not_blinking) {
      quiet_frames_ = 0;
      return warn_("the laser is blinking again.");
    }
    warn_(fmt::format(
        "the laser is not blinking in {}, so nothing can be ranged. It is off, stuck on or out of "
        "view{}.",
        name_, switch_ ? ": check its power and its switch" : ", or out of step with the camera"));
  }

  /// Switches the laser off at the end of the frames, and returns a last shot if there is one.
  std::optional<Shot> finish() {
    if (switch_) switch_->set(false);
    if (stopped_) return std::nullopt;
    if (std::optional<Shot> shot = pairer_.finish()) return shot;
    if (!has_given_shot_ && pairer_.has_unpaired_frame() && !switch_)
      throw Error(
          name_ +
          " has a single frame, and a strobe needs a lit and a dark one. Give --strobe off.");
    if (has_given_shot_ && !pairer_.has_seen_transition() && !not_blinking_.exchange(true))
      warn_(
          fmt::format("the laser is not blinking in {}, or too faintly to be sure of it.", name_));
    return std::nullopt;
  }

  const std::string name_;
  const Warn warn_;
  const Pairer::Options pairing_;
  Pairer pairer_;
  std::deque<Frame> previewed_;  ///< Frames from preview() that the pairer has yet to take.
  bool has_previewed_ = false;
  std::int64_t first_wanted_ = 0;  ///< Shots before this target of a seek are skipped.
  Blinker blinker_;
  std::optional<LaserSwitch> switch_;
  int quiet_frames_ = 0;
  bool has_given_shot_ = false;
  std::atomic<bool> not_blinking_ = false;
  std::atomic<bool> stopped_ = false;
};

/// Runs a live StrobedSource on its own thread, and keeps only its newest shot. So a slow consumer
/// loses whole pairs, and the laser keeps blinking at the camera's rate.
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
        if (std::exchange(newest_, std::move(shot))) dropped_frames_ += 2;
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

std::unique_ptr<FrameSource> strobed(std::unique_ptr<FrameSource> frames,
                                     std::unique_ptr<LaserWire> wire,
                                     const SourceOptions& options) {
  const bool live = frames->info().live;
  auto shots = std::make_unique<StrobedSource>(std::move(frames), std::move(wire), options);
  if (live) return std::make_unique<NewestShot>(std::move(shots));
  return shots;
}

}  // namespace rangeline
