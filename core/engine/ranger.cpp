#include "rangeline/ranger.hpp"

#include <algorithm>
#include <deque>
#include <thread>
#include <tuple>
#include <utility>

#include "core/base/owning_process.hpp"
#include "core/engine/batch_runner.hpp"
#include "core/engine/laser_evidence.hpp"
#include "core/engine/planner.hpp"
#include "core/image/frame_internals.hpp"
#include "core/image/pixel_format.hpp"
#include "core/interfaces/frame_origin.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "core/rig/turns.hpp"
#include "core/scan/without_pose.hpp"

namespace rangeline {

namespace {

void check_pose(const Stamp& stamp) {
  constexpr double rounding_tolerance = 0.01;
  if (!stamp.pose) return;
  const double length = Eigen::Vector4d(stamp.pose->quaternion.data()).norm();
  if (!(std::abs(length - 1) <= rounding_tolerance) ||
      !Eigen::Vector3d(stamp.pose->position_m.data()).allFinite())
    throw Error("a pose needs a finite position, and a quaternion of unit length");
}

/// Returns how many batches may be under way at once. Each has a thread, which a driver may keep
/// busy while it waits for the device.
std::size_t max_running_batches() {
  static const std::size_t count = std::clamp(std::thread::hardware_concurrency() * 3 / 4, 2U, 12U);
  return count;
}

}  // namespace

struct Ranger::State {
  /// A batch that has scans yet to be collected.
  struct InFlight {
    Batch batch;
    std::unique_ptr<BatchRunner> runner;  ///< It is null once the batch has finished.
    std::vector<ShotOutcomes> outcomes;   ///< It is empty until then, and after a failure.
    std::exception_ptr failure;
    std::size_t collected = 0;
    bool ends_submission = false;
  };

  explicit State(Device opened) : device(std::move(opened)) {}

  /// Lays the caller's rig and background over those that the source holds, which may be null. On
  /// an Error nothing changes.
  void apply(const Rig& callers_rig, const SharedSetup& sources_setup) {
    Rig layered = sources_setup ? laid_over(callers_rig, sources_setup->rig) : callers_rig;
    if (!rig_in_use || layered != rig_in_use->whole) {
      check_rig(layered);
      rig_in_use = std::make_shared<const RigAndLasers>(std::move(layered));
      planners.resize(rig_in_use->lasers.size());
      for (std::size_t i = 0; i < planners.size(); ++i)
        planners[i].configure(rig_in_use->lasers[i]);
    }
    update_background(background_in_use,
                      background || !sources_setup ? background : sources_setup->background);
    followed = sources_setup;
  }

  [[nodiscard]] bool is_gpu() const { return device.shape == WorkShape::narrow; }

  /// Follows the set-up of the shot's source, adds the frames that the source holds for it, and
  /// checks it.
  Shot prepared(Shot shot) {
    const auto& origin = FrameInternals::origin(shot.lit);
    if (const SharedSetup own = origin ? origin->own_setup : nullptr; own != followed)
      apply(rig, own);
    if (origin && !std::exchange(has_told_of_devices, true)) {
      for (const std::string& note : device.passed_over) origin->warn(note);
    }
    if (origin && !shot.dark) shot.dark = origin->dark;
    if (origin && shot.turns.empty()) shot.turns = origin->turns;
    check_pose(shot.lit.stamp);
    for (const Turn& turn : shot.turns) check_pose(turn.frame.stamp);
    size_lock.check(rig_in_use->whole, shot.lit.size(), "the rig", "the source");
    return shot;
  }

  /// Returns a plan for each laser. A planner may use `idle_queue` to find the stripe's direction.
  std::vector<std::shared_ptr<const Plan>> plans_for(const Shot& shot, ShotQueue& idle_queue) {
    std::vector<std::shared_ptr<const Plan>> plans;
    for (std::size_t i = 0; i < planners.size(); ++i) {
      plans.push_back(
          shot.turns.empty()
              ? planners[i].plan_for(idle_queue, shot, background_in_use,
                                     others_of(rig_in_use->lasers, i, shot.lit.layout()))
              : planners[i].plan_for(idle_queue, shot_of_laser(shot, rig_in_use->whole, i),
                                     background_in_use));
    }
    return plans;
  }

  /// Waits for a batch, and keeps its outcomes or its failure. A runner that fails is dropped, with
  /// whatever it had under way.
  void finish(InFlight& entry) {
    std::unique_ptr<BatchRunner> runner = std::move(entry.runner);
    if (!runner) return;
    try {
      entry.outcomes = with_opencl([&] { return runner->finish(); });
      idle.push_back(std::move(runner));
    } catch (...) {
      entry.failure = std::current_exception();
    }
  }

  /// Appends an empty batch to `busy`. If `limit` batches are running, it waits for the oldest.
  InFlight& add_batch(std::size_t limit) {
    // Batches are finished in order, so those that run are the last ones.
    if (busy.size() >= limit) finish(busy[busy.size() - limit]);
    if (idle.empty()) idle.push_back(std::make_unique<BatchRunner>(device));
    InFlight& entry = busy.emplace_back(InFlight{.runner = std::move(idle.back())});
    idle.pop_back();
    return entry;
  }

  /// Divides the shots into batches, and starts those.
  void start(std::span<const Shot> shots) {
    const std::size_t limit = shots.size() == 1 ? max_in_flight : max_running_batches();
    InFlight* filling = &add_batch(limit);
    // A thread would only delay a single shot, and a CPU has no core to spare for it.
    const auto start_filled = [&] {
      const bool has_many = (is_gpu() ? shots.size() : filling->batch.shots.size()) > 1;
      has_many ? filling->runner->start_on_thread(filling->batch)
               : filling->runner->start(filling->batch);
    };
    for (const Shot& given : shots) {
      Shot shot = prepared(given);
      auto plans = plans_for(shot, filling->runner->idle_queue());
      if (const Batch& batch = filling->batch;
          !batch.shots.empty() &&
          (batch.shots.size() == max_batch_shots(device, plans) || batch.plans != plans ||
           batch.rig != rig_in_use || batch.shots.front().turns.empty() != shot.turns.empty())) {
        start_filled();
        filling = &add_batch(limit);
      }
      Batch& batch = filling->batch;
      if (batch.shots.empty()) batch = {{}, std::move(plans), rig_in_use, background_in_use};
      batch.shots.push_back(std::move(shot));
    }
    filling->ends_submission = true;
    start_filled();
  }

  Device device;
  std::vector<Planner> planners;    ///< One for each laser.
  Rig rig;                          ///< As the caller gave it.
  std::optional<Frame> background;  ///< As the caller gave it.
  SharedSetup followed;             ///< What the latest frame's source holds for it, or null.
  std::shared_ptr<const RigAndLasers> rig_in_use;
  std::shared_ptr<const Frame> background_in_use;
  bool has_told_of_devices = false;
  std::vector<std::unique_ptr<BatchRunner>> idle;
  std::deque<InFlight> busy;
  std::size_t uncollected_shots = 0;
  std::size_t uncollected_submissions = 0;
  ScanAssembler assembler;
  FrameSizeLock size_lock;
  OwningProcess owner;
};

Ranger::Ranger(const Rig& rig, std::string_view device) {
  check_rig(rig);  // A bad rig is reported before the device takes seconds to start.
  state_ = std::make_unique<State>(open_device(device));
  configure(rig);
}

Ranger::Ranger(Ranger&& other) noexcept = default;
Ranger& Ranger::operator=(Ranger&& other) noexcept = default;

Ranger::~Ranger() {
  if (state_ && !state_->owner.is_current_process()) std::ignore = state_.release();
}

Scan Ranger::measure(const Shot& shot) { return std::move(measure(std::span(&shot, 1)).front()); }

std::vector<Scan> Ranger::measure(std::span<const Frame> frames) {
  return measure(std::vector<Shot>(frames.begin(), frames.end()));
}

std::vector<Scan> Ranger::measure(std::span<const Shot> shots) {
  if (in_flight() > 0)
    throw Error("measure() was called while submitted frames wait to be collected");
  submit(shots);
  std::vector<Scan> scans;
  scans.reserve(shots.size());
  try {
    while (in_flight() > 0) scans.push_back(collect());
  } catch (...) {
    discard();
    throw;
  }
  return scans;
}

void Ranger::submit(std::span<const Frame> frames) {
  submit(std::vector<Shot>(frames.begin(), frames.end()));
}

void Ranger::submit(std::span<const Shot> shots) {
  State& state = *state_;
  state.owner.require("this Ranger");
  if (shots.empty()) return;
  if (!can_submit())
    throw Error("no more than " + std::to_string(max_in_flight) +
                " frames or stacks can be in flight: collect() the oldest first");
  const std::size_t earlier_batches = state.busy.size();
  try {
    with_opencl([&] { state.start(shots); });
  } catch (...) {
    while (state.busy.size() > earlier_batches) state.busy.pop_back();
    throw;
  }
  state.uncollected_shots += shots.size();
  ++state.uncollected_submissions;
}

Scan Ranger::collect() {
  State& state = *state_;
  state.owner.require("this Ranger");
  if (in_flight() == 0) throw Error("collect() was called with no frame submitted");
  State::InFlight& oldest = state.busy.front();
  state.finish(oldest);
  const std::size_t index = oldest.collected++;
  const Shot shot = std::move(oldest.batch.shots[index]);
  const std::shared_ptr<const RigAndLasers> rig = oldest.batch.rig;
  const std::exception_ptr failure = oldest.failure;
  ShotOutcomes outcomes = failure ? ShotOutcomes() : std::move(oldest.outcomes[index]);
  --state.uncollected_shots;
  if (oldest.collected == oldest.batch.shots.size()) {
    if (oldest.ends_submission) --state.uncollected_submissions;
    state.busy.pop_front();
  }
  if (failure) std::rethrow_exception(failure);

  Scan scan = state.assembler.assemble(std::move(outcomes), shot.lit.stamp, *rig);
  if (const auto& origin = FrameInternals::origin(shot.lit)) {
    if (origin->lacks_pose && !scan.stamp.pose) withhold_clear(scan);
    origin->review(shot, scan, rig->whole);
  }
  return scan;
}

void Ranger::discard() {
  State& state = *state_;
  state.owner.require("this Ranger");
  for (State::InFlight& entry : state.busy) state.finish(entry);
  state.busy.clear();
  state.uncollected_shots = state.uncollected_submissions = 0;
}

void Ranger::configure(const Rig& rig) {
  state_->apply(rig, state_->followed);
  state_->rig = rig;
}

void Ranger::set_background(const std::optional<Frame>& background) {
  state_->background =
      background ? std::optional(pooled_frame(background->layout(), pool(), background->bytes()))
                 : std::nullopt;
  state_->apply(state_->rig, state_->followed);
}

std::size_t Ranger::in_flight() const { return state_->uncollected_shots; }
bool Ranger::can_submit() const { return state_->uncollected_submissions < max_in_flight; }
const Rig& Ranger::rig() const { return state_->rig; }
ScanLines Ranger::scan_lines(std::size_t laser) const {
  if (laser >= state_->planners.size())
    throw Error("the rig has no laser " + std::to_string(laser));
  return state_->planners[laser].lines();
}
FramePool Ranger::pool() const { return state_->device.pool; }
bool Ranger::uses_gpu() const { return state_->is_gpu(); }
std::string Ranger::device_name() const { return state_->device.name; }
std::vector<std::string> Ranger::devices_passed_over() const { return state_->device.passed_over; }

}  // namespace rangeline
