#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <utility>

#include "core/sources/source_wrapper.hpp"
#include "core/sources/strobe/cycle_tracker.hpp"
#include "core/sources/strobe/examined_frames.hpp"
#include "core/sources/strobe/find_cycle.hpp"
#include "core/sources/strobe/pairer.hpp"
#include "core/sources/strobe/stages.hpp"

namespace rangeline {
namespace {

/// Makes shots from the frames of lasers that rangeline does not switch. It first finds the cycle,
/// and then follows it with a CycleTracker. The source that it wraps is the stage for pairs, which
/// takes over for as long as the lasers seem to blink together.
class ExternalTurns final : public SourceWrapper {
 public:
  /// `pairs` must own `frames`.
  ExternalTurns(std::unique_ptr<FrameSource> pairs, ExaminedFrames& frames, const StrobePlan& plan,
                const Warn& warn)
      : SourceWrapper(std::move(pairs)),
        frames_(frames),
        plan_(plan),
        info_(inner().info()),
        warn_(warn),
        shots_(plan, info_.name, warn) {
    // The simulator's lasers follow the plan from frame 0 on.
    if (info_.kind == SourceKind::simulator) begin_tracking({.cycle = plan.cycle});
  }

  std::optional<Shot> next_shot() override {
    while (!found_) {
      const std::optional<Frame> frame = search_next_frame();
      if (stopped_) return std::nullopt;
      if (found_ || !frame || !may_run_for_ever()) continue;
      if (frame->stamp.sequence < pending_seek_.value_or(0)) continue;
      if (auto shot =
              shots_.shot_if_overdue(*frame, frames_to_find_cycle(plan_), no_cycle_advice()))
        return shot;
    }
    if (const auto position = std::exchange(pending_seek_, std::nullopt)) seek(*position);
    return tracker_ ? next_cycle() : next_pair();
  }

  std::size_t frames_waiting() const override {
    if (!found_) return 0;
    return tracker_ ? frames_.frames_waiting() / tracker_->cycle().size()
                    : inner().frames_waiting();
  }

  void seek(std::int64_t position) override {
    if (!found_) {
      // The cycle is always found at the start, so that seeking cannot change it.
      pending_seek_ = position;
    } else if (tracker_) {
      resume_before(position);
    } else {
      inner().seek(position);
    }
  }

  void stop() override {
    stopped_ = true;
    inner().stop();
  }

  SourceHealth health() const override {
    SourceHealth health = inner().health();
    health.not_blinking = blinks_together_ ? health.not_blinking : shots_.not_blinking();
    return health;
  }

 private:
  [[nodiscard]] bool may_run_for_ever() const { return info_.live || !info_.frame_count; }

  /// Two lasers in turn look like lit and dark pairs while one's stripe is hidden. So the pairs are
  /// watched, and the cycle is sought again if both frames of several in a row have a stripe.
  std::optional<Shot> next_pair() {
    constexpr int pairs_between_checks = 8;  // A check takes a few milliseconds.
    constexpr int least_doubtful_pairs = 3;
    std::optional<Shot> shot = inner().next_shot();
    if (!shot || (++pairs_ % pairs_between_checks != 0 && doubtful_pairs_ == 0)) return shot;
    doubtful_pairs_ = has_two_stripes(*shot) ? doubtful_pairs_ + 1 : 0;
    if (doubtful_pairs_ == least_doubtful_pairs) {
      doubtful_pairs_ = 0;
      transitions_.clear();
      shots_.restart();
      found_.reset();
    }
    return shot;
  }

  /// Whether each frame of a pair has a stripe that the other lacks.
  [[nodiscard]] bool has_two_stripes(const Shot& pair) const {
    const auto is_lit = [&](const Frame& frame, const Frame& other) {
      return frames_.examiner().examine(frame, nullptr, &other).lit;
    };
    return pair.dark && is_lit(*pair.dark, pair.lit) && is_lit(pair.lit, *pair.dark);
  }

  [[nodiscard]] std::string no_cycle_advice() const {
    if (!plan_.cycle.empty())
      return fmt::format("The frames must go {}, with one step in each.",
                         plan_.text_of(plan_.cycle));
    return fmt::format(
        "If they take turns, state the order, as in --strobe external:{},off. If they blink "
        "together, give --strobe external:together, and if they stay on, --strobe off.",
        fmt::join(plan_.lasers, ","));
  }

  /// Adds a frame to those in which the cycle is sought, and sets `found_` if they show it. Returns
  /// that frame, or nothing at the end. Throws Error if the source has ended without a cycle.
  std::optional<Frame> search_next_frame() {
    const std::optional<ExaminedFrame> next = frames_.next_examined();
    if (stopped_) return std::nullopt;
    if (next) {
      if (unread_.size() == frames_to_find_cycle(plan_)) {
        unread_.pop_front();
        transitions_.pop_front();
      }
      unread_.push_back(*next);
      trial_pairer_.take(next->frame);
      transitions_.push_back(trial_pairer_.last_sign() != 0);
    }
    if (!next || unread_.size() == frames_to_find_cycle(plan_)) {
      if (const std::optional<FoundCycle> found = cycle_of_unread_frames()) {
        begin(*found);
      } else if (blinks_together_) {
        begin({});  // Nothing better than the pairs has been found.
      } else if (!next) {
        throw Error(fmt::format("{} does not show in which order the lasers are on.\n{}",
                                info_.name, no_cycle_advice()));
      }
    }
    return next ? std::optional(next->frame) : std::nullopt;
  }

  [[nodiscard]] std::optional<FoundCycle> cycle_of_unread_frames() const {
    if (unread_.empty() && blinks_together_) return std::nullopt;
    std::vector<FrameEvidence> evidence;
    for (const ExaminedFrame& frame : unread_) evidence.push_back(frame.evidence);
    const auto misnamed = std::ranges::find_if(
        evidence, [](const FrameEvidence& frame) { return frame.lit && frame.possible.none(); });
    try {
      if (auto found = find_cycle(evidence, plan_)) return found;
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}.\n{}", info_.name, error.what(), no_cycle_advice()));
    }
    if (misnamed != evidence.end()) {
      throw Error(fmt::format(
          "{} is named after one laser, but the colour or the place of its stripe is another's.\n"
          "Check the lasers' names in the rig.",
          origin(unread_[misnamed - evidence.begin()].frame)));
    }
    // Lit and dark pairs also suit lasers that stay on for several frames, or that are too faint
    // for a StripeSketch. In both cases no frame counts as `lit`. A Ranger that is given pairs
    // tells the lasers apart by itself, so this choice cannot give a stripe to the wrong one.
    const auto lit = std::ranges::count(evidence, true, &FrameEvidence::lit);
    const bool is_one_pair = evidence.size() <= 3 && lit < std::ssize(evidence);
    const bool blinks =
        std::ranges::count(transitions_, true) >= 2 && (lit == 0 || plan_.wanted.count() == 1);
    if (plan_.cycle.empty() && (is_one_pair || blinks)) return FoundCycle{};
    return std::nullopt;
  }

  void begin(const FoundCycle& found) {
    if (found.cycle.empty()) {
      found_ = found;
      blinks_together_ = true;
      frames_.put_back(std::exchange(unread_, {}));
      return;
    }
    if (found.basis == FoundCycle::Basis::first_frame && info_.live) {
      throw Error(fmt::format(
          "the lasers take turns in {}, but nothing shows which is which.\nLet them go {},off, "
          "with a "
          "single dark frame to count from; or give each its `strobe:`, so that rangeline switches "
          "them; or set each one's colour or plane in the rig.",
          info_.name, fmt::join(plan_.lasers, ",")));
    }
    if (blinks_together_.exchange(false)) {
      first_unused_ = unread_.front().evidence.sequence;
      warn_(fmt::format(
          "the lasers take turns in {}. Before frame {}, they seemed to blink together.",
          info_.name, first_unused_));
    }
    if (found.basis != FoundCycle::Basis::pictures && plan_.cycle.empty()) {
      warn_(
          fmt::format("the pictures of {} do not show which laser is which, so by the rig's order "
                      "the frames are "
                      "taken to go {}. To state the order, give --strobe external:ORDER.",
                      info_.name, plan_.text_of(found.cycle)));
    }
    begin_tracking(found);
  }

  void begin_tracking(const FoundCycle& found) {
    found_ = found;
    tracker_ = new_tracker();
    checkpoints_.emplace(0, *tracker_);
  }

  /// The tracker is told where a cycle starts only for the simulator, or if nothing but the count
  /// from the first frame tells the lasers apart. Otherwise it waits for a `proven` cycle.
  [[nodiscard]] CycleTracker new_tracker() const {
    const FoundCycle& found = found_.value();
    const bool counts =
        info_.kind == SourceKind::simulator || found.basis == FoundCycle::Basis::first_frame;
    return {CycleJudge(found.cycle, plan_.lasers),
            counts ? std::optional(found.start) : std::nullopt};
  }

  /// Goes back far enough to know the cycle that holds the frame at `position`.
  void resume_before(std::int64_t position) {
    constexpr std::int64_t lead_in_cycles = 3;
    const auto steps = std::ssize(found_.value().cycle);
    first_wanted_ = position - steps + 1;
    if (found_.value().basis == FoundCycle::Basis::first_frame) {
      // A frame that was lost anywhere before `position` shifts the cycle. So tracking resumes from
      // the last saved state before it, and every frame from there on is examined.
      const auto checkpoint =
          std::prev(checkpoints_.upper_bound(std::max<std::int64_t>(first_wanted_, 0)));
      first_unused_ = checkpoint->first;
      tracker_ = checkpoint->second;
    } else {
      first_unused_ = std::max<std::int64_t>(position - lead_in_cycles * steps, 0);
      tracker_ = new_tracker();
    }
    frames_.seek_examined(first_unused_);
    unread_.clear();
    recent_.clear();
    shots_.restart();
  }

  std::optional<ExaminedFrame> next_frame() {
    if (unread_.empty()) return frames_.next_examined();
    ExaminedFrame frame = std::move(unread_.front());
    unread_.pop_front();
    return frame;
  }

  std::optional<Shot> next_cycle() {
    CycleTracker& tracker = tracker_.value();
    const std::size_t steps = tracker.cycle().size();
    while (!stopped_) {
      const std::optional<ExaminedFrame> frame = next_frame();
      if (frame) recent_.push_back(*frame);
      if (recent_.size() > 2 * steps) recent_.erase(recent_.begin());
      if (const auto start = frame ? tracker.take(frame->evidence) : tracker.finish()) {
        if (auto shot = shot_from(*start)) return shot;
      } else if (!frame) {
        if (!stopped_) finish();
        break;
      } else if (may_run_for_ever()) {
        constexpr std::size_t usual_cycles = 4;
        if (auto shot =
                shots_.shot_if_overdue(frame->frame, usual_cycles * steps, no_cycle_advice()))
          return shot;
      }
    }
    return std::nullopt;
  }

  /// Returns the shot of the cycle that starts at this frame, unless a seek has passed over it.
  std::optional<Shot> shot_from(std::int64_t start) {
    constexpr std::int64_t frames_between_checkpoints = 128;
    CycleTracker& tracker = tracker_.value();
    const Cycle& cycle = tracker.cycle();
    const std::int64_t first_skipped = std::exchange(first_unused_, start + std::ssize(cycle));
    const std::string doubt = tracker.take_doubt();
    if (found_.value().basis == FoundCycle::Basis::first_frame &&
        first_unused_ >= checkpoints_.rbegin()->first + frames_between_checkpoints)
      checkpoints_.emplace(first_unused_, tracker.checkpoint());
    const bool is_first = !std::exchange(has_given_shot_, true);
    if (start < first_wanted_) return std::nullopt;
    // A source may begin in the middle of a cycle.
    if (start > first_skipped && (!is_first || start - first_skipped >= std::ssize(cycle)))
      shots_.report_skip(first_skipped, start - 1, doubt);
    const auto first = std::ranges::find(
        recent_, start, [](const ExaminedFrame& frame) { return frame.evidence.sequence; });
    return shots_.shot_of(cycle, std::span(first, cycle.size()));
  }

  void finish() {
    CycleTracker& tracker = tracker_.value();
    const std::int64_t last = recent_.empty() ? 0 : recent_.back().evidence.sequence;
    // A source may also end in the middle of a cycle.
    if (last + 1 - first_unused_ >= std::ssize(tracker.cycle())) {
      const std::int64_t first = std::exchange(first_unused_, last + 1);
      if (!has_given_shot_) {
        throw Error(fmt::format("{} has no whole cycle of {}: {}.", info_.name,
                                plan_.text_of(tracker.cycle()), tracker.take_doubt()));
      }
      shots_.report_skip(first, last, tracker.take_doubt());
    }
    shots_.finish();
  }

  ExaminedFrames& frames_;
  const StrobePlan plan_;
  const SourceInfo info_;
  const Warn warn_;
  TurnShots shots_;
  std::atomic<bool> stopped_ = false;

  // These members serve to find the cycle.
  std::deque<ExaminedFrame> unread_;  ///< Frames that were read for that, and are yet to be used.
  /// Detects where the light comes on or goes off. Its shots are not used.
  Pairer trial_pairer_{{}};
  std::deque<bool> transitions_;  ///< Whether the light came on or went off in each of `unread_`.
  std::optional<std::int64_t> pending_seek_;
  std::optional<FoundCycle> found_;
  std::atomic<bool> blinks_together_ = false;
  std::int64_t pairs_ = 0;
  int doubtful_pairs_ = 0;  ///< Pairs in a row that had a stripe in both frames.

  // These members serve to follow it.
  std::optional<CycleTracker> tracker_;
  /// Saved states of the tracker for seeking, by the number of the next frame that each expects.
  std::map<std::int64_t, CycleTracker> checkpoints_;
  std::vector<ExaminedFrame> recent_;  ///< Oldest first.
  std::int64_t first_unused_ = 0;      ///< The frame after the last cycle.
  std::int64_t first_wanted_ = 0;  ///< After a seek, cycles that start before this are passed over.
  bool has_given_shot_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> in_external_turns(std::unique_ptr<FrameSource> frames,
                                               const StrobePlan& plan, const SourceOptions& options,
                                               std::vector<NamedStep> names) {
  auto examined =
      std::make_unique<ExaminedFrames>(std::move(frames), FrameExaminer(plan, std::move(names)));
  ExaminedFrames& borrowed = *examined;
  return std::make_unique<ExternalTurns>(in_pairs(std::move(examined), nullptr, options), borrowed,
                                         plan, options.warn);
}

}  // namespace rangeline
