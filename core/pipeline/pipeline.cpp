#include "rangeline/pipeline.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "core/pipeline/scan_checks.hpp"
#include "core/pipeline/statistics.hpp"
#include "core/pipeline/waiting_frames.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/scan/without_pose.hpp"
#include "core/settings/scan_lines.hpp"
#include "core/sources/camera/focus_lock.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline {

struct Pipeline::State {
  /// The set-up of a frame that is being ranged.
  struct AppliedSetup {
    SharedSetup asked;
    SharedSetup resolved;  ///< `asked`, with the direction of `automatic` scan lines filled in.
  };

  State(const PipelineOptions& options, const SetupLayers& layers, const OpenSource& open)
      : warn(options.warn),
        keeps_scans_without_pose(options.keeps_scans_without_pose),
        ranger({}, options.device),
        waiting(options, layers, ranger.pool(), open),
        checks(options.warn),
        layered(feed.setup()) {
    check_has_poses_for(layered->rig);
    if (ranger.uses_gpu()) feed.source().keep_backlog();
    for (const std::string& note : ranger.devices_passed_over()) warn(note);
    if (options.frames.first > 0) choose_direction_from_skipped_frames(options, layers, open);
  }

  void check_has_poses_for(const Rig& rig) const {
    if (rig.settings.coordinates != Coordinates::fixed || feed.poser().has_poses(rig)) return;
    throw Error(
        "--coordinates fixed needs poses. Give --poses, --step, --turntable or --ros-odometry, or "
        "choose --coordinates camera or robot.");
  }

  /// With `--frames A:B`, chooses between rows and columns from the frames before A, so that the
  /// results match a run over the whole file.
  void choose_direction_from_skipped_frames(const PipelineOptions& options,
                                            const SetupLayers& layers, const OpenSource& open) {
    const SourceKind kind = feed.info().kind;
    if (kind != SourceKind::images && kind != SourceKind::video) return;
    ranger.configure(layered->rig);
    if (has_direction()) return;
    const auto skipped = open(options.sources, {.camera = layers.camera(),
                                                .pool = ranger.pool(),
                                                .rig = layers.source_options().rig,
                                                .only_lasers = options.only_lasers});
    while (!has_direction()) {
      const std::optional<Shot> shot = skipped->next_shot();
      if (!shot || shot->lit.stamp.sequence >= options.frames.first) break;
      if (layered->background && layered->background->size() != shot->lit.size()) continue;
      submit(std::span(&*shot, 1), layered);
      collect({*shot});
    }
  }

  /// False while some laser's `automatic` scan lines have not yet chosen between rows and columns.
  [[nodiscard]] bool has_direction() const {
    for (std::size_t laser = 0; laser < ranger.rig().laser_count(); ++laser) {
      if (ranger.scan_lines(laser).kind == ScanLines::Kind::automatic) return false;
    }
    return true;
  }

  /// Writes the directions that the ranger has chosen into the resolved set-up.
  void resolve_directions() {
    Setup resolved = *applied.asked;
    Rig& rig = resolved.rig;
    if (rig.lasers.empty()) rig.settings.lines = ranger.scan_lines();
    for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
      if (settings_of_laser(rig, rig.lasers[i]).lines != ranger.scan_lines(i))
        rig.lasers[i].settings["lines"] = to_text(ranger.scan_lines(i));
    }
    if (rig != applied.resolved->rig)
      applied.resolved = std::make_shared<const Setup>(std::move(resolved));
    are_directions_resolved = has_direction();
  }

  [[nodiscard]] SharedSetup replacement_or(const SharedSetup& setup) const {
    const std::scoped_lock lock(mutex);
    return replacement ? replacement : setup;
  }

  /// Submits waiting frames to the ranger, for as long as they have the set-up and the size of the
  /// first. Submitting any other frame might throw, and that must not happen before next() has
  /// returned the frames ahead of it.
  void submit_waiting(const SharedSetup& setup) {
    const Feed::Item& first = waiting[0];
    if (!in_flight.empty() && in_flight.front().asked != setup) discard_for_new_setup();
    while (ranger.can_submit()) {
      // Each result says in which direction it was searched, so frames go one by one until that is
      // settled.
      const bool may_stack =
          setup == applied.asked && are_directions_resolved && results_until_stacks == 0;
      std::vector<Shot> stack;
      for (std::size_t i = in_flight.size(); i < waiting.size() && (may_stack || stack.empty());
           ++i) {
        const Feed::Item& item = waiting[i];
        if (item.setup != first.setup || item.shot.lit.size() != first.shot.lit.size()) break;
        stack.push_back(item.shot);
      }
      if (stack.empty()) return;
      try {
        submit(stack, setup);
      } catch (const Error&) {
        if (stack.size() == 1 && in_flight.empty()) throw;
        if (stack.size() == 1) return;
        // The frames go one by one, so that the faulty one throws when its turn comes.
        results_until_stacks = in_flight.size() + stack.size();
      }
    }
  }

  /// The shots must all have one size.
  void submit(std::span<const Shot> shots, const SharedSetup& setup) {
    feed.check_fit(shots.front().lit, *setup);
    if (setup != applied.asked) {
      ranger.configure(setup->rig);
      ranger.set_background(setup->background);
      applied = {setup, setup};
      are_directions_resolved = false;
    }
    ranger.submit(shots);
    if (!are_directions_resolved) resolve_directions();
    in_flight.insert(in_flight.end(), shots.size(), applied);
  }

  /// `item` must be the oldest that is in flight.
  Result collect(const Feed::Item& item) {
    const SharedSetup setup = in_flight.front().resolved;
    in_flight.pop_front();
    Result result{
        item.shot,      ranger.collect(), setup, feed.source().deadline(), checks.floor_warning(),
        item.lacks_pose};
    if (item.lacks_pose) withhold_clear(result.scan);
    return result;
  }

  /// Ranges the next frame, whether it has a pose or not.
  std::optional<Result> range_next() {
    if (waiting.drop_if_stale()) discard_in_flight();
    waiting.reach_first(replacement_or(nullptr));
    // The set-up may have been replaced during the wait for that frame.
    const SharedSetup replaced = replacement_or(nullptr);
    if (waiting.follow_setup(replaced)) discard_for_new_setup();
    if (may_read_ahead() && ranger.can_submit()) waiting.read_ahead(replaced);
    is_first_after_seek = false;
    if (stopped) return std::nullopt;
    if (waiting.size() == 0) {
      waiting.throw_any_failure();
      return std::nullopt;
    }
    submit_waiting(replaced ? replaced : waiting[0].setup);
    if (results_until_stacks > 0) --results_until_stacks;
    const Feed::Item& item = latest.emplace(waiting.take_first());
    Result result = collect(item);

    feed.source().steer_exposure(result.shot, result.scan);
    checks.check(result.scan, result.setup->rig, result.shot.lit.size());
    result.floor_warning = checks.floor_warning();
    position = item.position;
    const std::scoped_lock lock(mutex);
    layered = item.setup;
    if (result.scan.stamp.fault == FrameFault::missing) return result;
    counter.add(result.scan);
    if (result.lacks_pose) counter.add_lack_of_pose();
    return result;
  }

  void discard_in_flight() {
    in_flight.clear();
    ranger.discard();
  }

  /// While a user drags a slider, each result has a new set-up. Ranging all the waiting frames with
  /// each would be wasted.
  void discard_for_new_setup() {
    constexpr std::size_t results_between_changes = 16;
    discard_in_flight();
    results_until_stacks = results_between_changes;
  }

  /// Returns whether frames may be read before the scans of earlier ones have been returned. The
  /// first frame after a seek should come soonest, automatic exposure needs each scan before the
  /// next frame is read, and a scan must not wait for the next frame's pose.
  [[nodiscard]] bool may_read_ahead() const {
    return !is_first_after_seek && !feed.steers_exposure() && !feed.poser().may_wait();
  }

  Warn warn;
  bool keeps_scans_without_pose;
  Ranger ranger;
  WaitingFrames waiting;
  Feed& feed = waiting.feed();
  ScanChecks checks;
  std::deque<AppliedSetup> in_flight;    ///< One for each of the first frames of `waiting`.
  AppliedSetup applied;                  ///< What the ranger is configured with.
  std::optional<Feed::Item> latest;      ///< The frame that next() gave last.
  std::size_t results_until_stacks = 0;  ///< Until then, frames are submitted one by one.
  bool are_directions_resolved = false;  ///< In `applied`.
  bool is_first_after_seek = true;
  std::atomic<std::int64_t> position = -1;
  std::atomic<bool> stopped = false;

  mutable std::mutex mutex;  ///< Protects the members below.
  SharedSetup layered;       ///< The options laid over the source's own set-up.
  SharedSetup replacement;   ///< From replace_setup(), or null.
  StatisticsCounter counter;
};

Pipeline::Pipeline(const PipelineOptions& options, const OpenSource& open)
    : state_(std::make_unique<State>(options, SetupLayers(options), open)) {}

Pipeline::Pipeline(const PipelineOptions& options) : Pipeline(options, open_frame_source) {}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

std::optional<Result> Pipeline::next() {
  while (std::optional<Result> result = state_->range_next()) {
    if (!result->lacks_pose || state_->keeps_scans_without_pose) return result;
    if (!result->scan.guard) continue;
    erase_points(result->scan);
    return result;
  }
  return std::nullopt;
}

std::optional<Result> Pipeline::again() {
  State& state = *state_;
  if (!state.latest) return std::nullopt;
  state.discard_for_new_setup();
  state.submit(std::span(&state.latest->shot, 1), state.replacement_or(state.latest->setup));
  return state.collect(*state.latest);
}

void Pipeline::seek(std::int64_t position) {
  State& state = *state_;
  if (state.feed.live()) return;
  state.discard_in_flight();
  state.is_first_after_seek = true;
  state.waiting.seek(position);
}

SharedSetup Pipeline::setup() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->replacement ? state_->replacement : state_->layered;
}

void Pipeline::replace_setup(SharedSetup setup) {
  if (setup) {
    check_rig(setup->rig);
    state_->check_has_poses_for(setup->rig);
  }
  const bool becomes_calibrated =
      setup && setup->rig.calibrated() && !this->setup()->rig.calibrated();
  if (becomes_calibrated && source().controls() != nullptr)
    hold_focus(*source().controls(), state_->warn);
  const std::scoped_lock lock(state_->mutex);
  state_->replacement = std::move(setup);
}

void Pipeline::stop() {
  state_->stopped = true;
  state_->feed.stop();
}

Statistics Pipeline::statistics() const {
  const SourceHealth health = source().health();
  const std::scoped_lock lock(state_->mutex);
  Statistics statistics = state_->counter.statistics();
  statistics.source = health;
  return statistics;
}

bool Pipeline::has_poses() const { return state_->feed.poser().has_poses(setup()->rig); }
std::int64_t Pipeline::position() const { return state_->position; }
SourceHandle& Pipeline::source() const { return state_->feed; }
std::string Pipeline::device_name() const { return state_->ranger.device_name(); }

}  // namespace rangeline
