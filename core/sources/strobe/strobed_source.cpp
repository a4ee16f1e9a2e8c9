#include <fmt/format.h>

#include <atomic>
#include <deque>

#include "core/sources/source_wrapper.hpp"
#include "core/sources/strobe/blinker.hpp"
#include "core/sources/strobe/stages.hpp"

namespace rangeline {
namespace {

/// Turns a source's frames into lit and dark pairs with a Pairer, and warns if the laser stops
/// blinking. If it has a switch, it also switches the laser after every frame, as a Blinker
/// decides.
class StrobedSource final : public SourceWrapper {
 public:
  StrobedSource(std::unique_ptr<FrameSource> frames, std::unique_ptr<LaserSwitch> lasers,
                const SourceOptions& options)
      : SourceWrapper(std::move(frames)),
        name_(inner().info().name),
        warn_(options.warn),
        pairing_{.reuse_dark_frames = inner().info().live,
                 .nearer_is_down = options.nearer_is_down ||
                                   (setup() && source_options_for(setup()->rig).nearer_is_down)},
        pairer_(pairing_),
        blinker_(options.guarded),
        switch_(std::move(lasers)) {}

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

  std::size_t frames_waiting() const override { return inner().frames_waiting() / 2; }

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
  // `blinking_timeout` must have been exceeded on more frames than this, so that a slow or stalled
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
    const LaserSet on = blinker_.next(pairer_) ? LaserSet().set() : LaserSet();
    if (was_measuring || blinker_.holds()) pairer_.expect_held_laser(blinker_.holds());
    switch_->set(on);
    inner().switch_simulated_lasers(on);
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
    if (switch_) switch_->set({});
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
  std::unique_ptr<LaserSwitch> switch_;  ///< Null if the laser blinks by itself.
  int quiet_frames_ = 0;
  bool has_given_shot_ = false;
  std::atomic<bool> not_blinking_ = false;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> in_pairs(std::unique_ptr<FrameSource> frames,
                                      std::unique_ptr<LaserSwitch> lasers,
                                      const SourceOptions& options) {
  return std::make_unique<StrobedSource>(std::move(frames), std::move(lasers), options);
}

}  // namespace rangeline
