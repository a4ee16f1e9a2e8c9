#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "core/sources/source_wrapper.hpp"
#include "core/sources/strobe/cycle_judge.hpp"
#include "core/sources/strobe/half_lit.hpp"
#include "core/sources/strobe/lag_meter.hpp"
#include "core/sources/strobe/stages.hpp"
#include "core/sources/strobe/turn_shots.hpp"

namespace rangeline {
namespace {

/// Rotates a cycle so that it ends with a lit frame. Its shot is then ready as soon as possible.
Cycle with_dark_step_first(Cycle cycle) {
  if (cycle.back() == dark_step) std::ranges::rotate(cycle, cycle.end() - 1);
  return cycle;
}

/// Switches lasers in turn, and makes a shot from each cycle. It first measures the camera's lag.
/// Each step is then held until one frame is sure to show that step alone, and the other frames are
/// left out. The pictures of each cycle are checked against the commands before they are used.
class SwitchedTurns final : public SourceWrapper {
 public:
  SwitchedTurns(std::unique_ptr<FrameSource> frames, std::unique_ptr<LaserSwitch> lasers,
                const StrobePlan& plan, const Warn& warn)
      : SourceWrapper(std::move(frames)),
        switch_(std::move(lasers)),
        plan_(plan),
        live_(inner().info().live),
        cycle_(with_dark_step_first(plan.cycle)),
        examiner_(plan),
        newest_(inner()),
        judge_(cycle_, plan.lasers),
        shots_(plan, inner().info().name, warn) {
    measure_lag(LagMeter::Options{}.dark_frames);
  }

  std::optional<Shot> next_shot() override {
    while (const std::optional<Frame> frame = inner().next()) {
      newest_.take(*frame);
      const std::int64_t newest = newest_.get();
      if (meter_) {
        switch_to(meter_->next_command(newest));
        if (const std::optional<SwitchingLag> lag = meter_->take(*frame)) {
          lag_ = *lag;
          meter_.reset();
          // The first measurement takes long if a laser is dead. The timeout restarts here, so that
          // the other lasers are not reported as not blinking.
          if (extra_frames_ == 0) shots_.restart();
        }
      } else {
        switch_to(next_command(newest));
        if (std::optional<Shot> shot = take(*frame)) return shot;
      }
      if (auto shot = shots_.shot_if_overdue(
              *frame, usual_frames_per_shot(),
              meter_ ? "They are off, stuck on or out of view, or the camera lags too much: check "
                       "their power and their switches."
                     : "The camera's lag varies, or too many frames are dropped."))
        return shot;
    }
    switch_to({});
    if (!stopped_) shots_.finish();
    return std::nullopt;
  }

  void seek(std::int64_t position) override {
    inner().seek(position);
    if (meter_) measure_lag(LagMeter::longest_lag_frames);
    forget_cycles();
    shots_.restart();
  }

  void stop() override {
    stopped_ = true;
    inner().stop();
  }

  SourceInfo info() const override {
    SourceInfo info = inner().info();
    info.strobed = true;
    return info;
  }

  SourceHealth health() const override {
    SourceHealth health = inner().health();
    health.not_blinking = shots_.not_blinking();
    return health;
  }

 private:
  struct Command {
    std::size_t step = 0;       ///< An index into the cycle.
    std::int64_t given_at = 0;  ///< See SwitchingLag.
    bool has_frame = false;
  };

  /// After this many cycles in a row have failed, the timing is changed.
  static constexpr int most_failed_cycles = 2;
  static constexpr int most_extra_frames = 4;

  void measure_lag(int dark_frames) {
    meter_.emplace(LagMeter::Options{.lasers = plan_.wanted,
                                     .dark_frames = dark_frames,
                                     // With a single dark step, one flash is enough: a wrong lag
                                     // would put a stripe in the dark frame, and so be noticed.
                                     .confirms = !has_single_dark_step(cycle_),
                                     .has_exact_timing = !live_});
    forget_cycles();
  }

  void forget_cycles() {
    commands_.clear();
    frames_.clear();
    last_good_cycle_.clear();
    judge_ = CycleJudge(cycle_, plan_.lasers);
  }

  [[nodiscard]] std::int64_t hold_frames() const {
    return lag_.first_settled - lag_.first_affected + 1 + extra_frames_;
  }

  [[nodiscard]] std::size_t usual_frames_per_shot() const {
    constexpr std::size_t usual_cycles = 3;
    // A dead laser's flash is waited for before the next laser is tried.
    return std::max<std::size_t>(usual_cycles * cycle_.size() * hold_frames(),
                                 2 * std::size_t{LagMeter::longest_lag_frames});
  }

  void switch_to(LaserSet on) {
    switch_->set(on);
    inner().switch_simulated_lasers(on);
  }

  LaserSet next_command(std::int64_t newest) {
    if (commands_.empty()) {
      commands_.push_back({0, newest});
    } else if (newest >= commands_.back().given_at + hold_frames()) {
      commands_.push_back({(commands_.back().step + 1) % cycle_.size(), newest});
    }
    return lasers_at(cycle_[commands_.back().step]);
  }

  /// Keeps the frame if it is the first that is sure to show a command. Returns a shot if it
  /// completes a cycle.
  std::optional<Shot> take(const Frame& frame) {
    const std::int64_t sequence = frame.stamp.sequence;
    while (commands_.size() > 1 && sequence >= commands_[1].given_at + lag_.first_affected) {
      const Command over = commands_.front();
      commands_.pop_front();
      if (!over.has_frame && frames_.size() == over.step) give_up_cycle(over);
    }
    Command& command = commands_.front();
    if (command.has_frame || sequence < command.given_at + lag_.first_settled + extra_frames_ / 2)
      return std::nullopt;
    command.has_frame = true;
    if (frames_.size() != command.step) return std::nullopt;
    frames_.push_back(frame);
    return frames_.size() == cycle_.size() ? checked_shot(std::exchange(frames_, {}))
                                           : std::nullopt;
  }

  /// Drops the cycle in which a command got no frame. If that keeps happening, each step is held
  /// for longer.
  void give_up_cycle(const Command& missed) {
    const std::int64_t wanted = missed.given_at + lag_.first_settled;
    shots_.report_skip(frames_.empty() ? wanted : frames_.front().stamp.sequence, wanted,
                       "a frame of the cycle was dropped");
    frames_.clear();
    if (++failed_cycles_ >= most_failed_cycles) hold_longer();
  }

  void hold_longer() {
    good_cycles_ = 0;
    failed_cycles_ = 0;
    extra_frames_ = std::min(extra_frames_ + 1, most_extra_frames);
  }

  std::optional<Shot> checked_shot(const std::vector<Frame>& frames) {
    const std::vector<FrameEvidence> evidence = examiner_.examine_cycle(cycle_, frames);
    std::vector<ExaminedFrame> examined;
    bool follows_dark_frame = has_single_dark_step(cycle_);
    for (std::size_t i = 0; i < frames.size(); ++i) {
      examined.push_back({frames[i], evidence[i]});
      follows_dark_frame = follows_dark_frame && (cycle_[i] == dark_step || evidence[i].lit);
    }
    std::string doubt = judge_.judge(evidence, follows_dark_frame).doubt;
    if (!doubt.empty()) {
      doubt += ". The camera's lag has changed, or the switches are swapped";
    } else if (const auto half_lit = find_half_lit_frame(cycle_, examined, last_good_cycle_)) {
      doubt =
          fmt::format("frame {} shows two steps, since the camera's lag has changed", *half_lit);
    }
    if (!doubt.empty()) {
      shots_.report_skip(frames.front().stamp.sequence, frames.back().stamp.sequence, doubt);
      count_doubtful_cycle();
      return std::nullopt;
    }
    count_good_cycle();
    judge_.accept(evidence);
    last_good_cycle_ = std::move(examined);
    return shots_.shot_of(cycle_, last_good_cycle_);
  }

  /// Doubtful cycles in a row mean that the lag has changed, so it is measured again. Frequent ones
  /// mean that it varies, so each step is held for longer.
  void count_doubtful_cycle() {
    constexpr int frequent_within_cycles = 20;
    const bool is_frequent = good_cycles_ && *good_cycles_ < frequent_within_cycles;
    good_cycles_ = 0;
    if (++failed_cycles_ >= most_failed_cycles) {
      hold_longer();
      measure_lag(LagMeter::longest_lag_frames);
    } else if (is_frequent) {
      extra_frames_ = std::min(extra_frames_ + 1, most_extra_frames);
    }
  }

  /// After a long run of good cycles, this takes one frame off `extra_frames_`.
  void count_good_cycle() {
    constexpr int cycles_to_shorten_hold = 300;
    failed_cycles_ = 0;
    if (!good_cycles_ || ++*good_cycles_ < cycles_to_shorten_hold) return;
    extra_frames_ = std::max(extra_frames_ - 1, 0);
    good_cycles_ = extra_frames_ > 0 ? std::optional(0) : std::nullopt;
  }

  const std::unique_ptr<LaserSwitch> switch_;
  const StrobePlan plan_;
  const bool live_;
  const Cycle cycle_;
  const FrameExaminer examiner_;
  NewestFrameNumber newest_;
  CycleJudge judge_;
  TurnShots shots_;
  std::optional<LagMeter> meter_;  ///< It is set while the lag is being measured.
  SwitchingLag lag_;
  int extra_frames_ = 0;   ///< Each step is held for this many frames more than the lag needs.
  int failed_cycles_ = 0;  ///< In a row.
  std::deque<Command> commands_;  ///< Those that may still show in the frames, oldest first.
  std::vector<Frame> frames_;     ///< A frame for each step of the present cycle so far.
  std::vector<ExaminedFrame> last_good_cycle_;
  /// How many cycles have been good since the last trouble. It is empty if there has been none.
  std::optional<int> good_cycles_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> in_switched_turns(std::unique_ptr<FrameSource> frames,
                                               std::unique_ptr<LaserSwitch> lasers,
                                               const StrobePlan& plan, const Warn& warn) {
  return std::make_unique<SwitchedTurns>(std::move(frames), std::move(lasers), plan, warn);
}

}  // namespace rangeline
