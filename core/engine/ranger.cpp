#include "rangeline/ranger.hpp"

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "core/base/owning_process.hpp"
#include "core/engine/laser_evidence.hpp"
#include "core/engine/planner.hpp"
#include "core/engine/scan_assembler.hpp"
#include "core/image/frame_internals.hpp"
#include "core/image/pixel_format.hpp"
#include "core/interfaces/frame_origin.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "core/rig/turns.hpp"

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

}  // namespace

struct Ranger::State {
  using ShotQueues = std::vector<std::unique_ptr<ShotQueue>>;

  /// A submitted shot that has yet to be collected.
  struct InFlight {
    ShotQueues queues;  ///< One, or one for each laser if they take turns.
    Stamp stamp;
    std::shared_ptr<const RigAndLasers> rig;
    /// This is kept only for a frame from open_source(), whose source reviews the scan.
    std::optional<Shot> shot;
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

  /// Starts a shot on idle queues, and returns those. A ShotQueue that fails is dropped, with
  /// whatever it had under way.
  ShotQueues start(const Shot& shot) {
    ShotQueues queues;
    if (!idle.empty()) {
      queues = std::move(idle.back());
      idle.pop_back();
    }
    queues.resize(shot.turns.empty() ? 1 : planners.size());
    for (auto& queue : queues) {
      if (!queue) queue = std::make_unique<ShotQueue>(device);
    }
    if (shot.turns.empty()) {
      start_together(*queues.front(), shot);
    } else {
      start_in_turn(queues, shot);
    }
    return queues;
  }

  void start_together(ShotQueue& queue, const Shot& shot) {
    std::vector<std::shared_ptr<const Plan>> plans;
    for (std::size_t i = 0; i < planners.size(); ++i) {
      plans.push_back(planners[i].plan_for(queue, shot, background_in_use,
                                           others_of(rig_in_use->lasers, i, shot.lit.layout())));
    }
    queue.start(shot, plans, background_in_use);
  }

  void start_in_turn(const ShotQueues& queues, const Shot& shot) {
    for (std::size_t i = 0; i < planners.size(); ++i) {
      const Shot own = shot_of_laser(shot, rig_in_use->whole, i);
      queues[i]->start(own, planners[i].plan_for(*queues[i], own, background_in_use),
                       background_in_use);
    }
  }

  Device device;
  std::vector<Planner> planners;    ///< One for each laser.
  Rig rig;                          ///< As the caller gave it.
  std::optional<Frame> background;  ///< As the caller gave it.
  SharedSetup followed;             ///< What the latest frame's source holds for it, or null.
  std::shared_ptr<const RigAndLasers> rig_in_use;
  std::shared_ptr<const Frame> background_in_use;
  bool has_told_of_devices = false;
  std::vector<ShotQueues> idle;
  std::deque<InFlight> busy;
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

Scan Ranger::measure(const Shot& shot) {
  if (in_flight() > 0)
    throw Error("measure() was called while submitted frames wait to be collected");
  submit(shot);
  return collect();
}

void Ranger::submit(const Shot& shot) {
  state_->owner.require("this Ranger");
  if (in_flight() == max_in_flight)
    throw Error("no more than " + std::to_string(max_in_flight) +
                " frames can be in flight: collect() one first");
  State& state = *state_;
  const auto& origin = FrameInternals::origin(shot.lit);
  if (const SharedSetup own = origin ? origin->own_setup : nullptr; own != state.followed)
    state.apply(state.rig, own);
  if (origin && !std::exchange(state.has_told_of_devices, true)) {
    for (const std::string& note : devices_passed_over()) origin->warn(note);
  }
  Shot paired = shot;
  if (origin && !paired.dark) paired.dark = origin->dark;
  if (origin && paired.turns.empty()) paired.turns = origin->turns;
  check_pose(paired.lit.stamp);
  for (const Turn& turn : paired.turns) check_pose(turn.frame.stamp);
  state.size_lock.check(state.rig_in_use->whole, shot.lit.size(), "the rig", "the source");
  state.busy.push_back({with_opencl([&] { return state.start(paired); }), shot.lit.stamp,
                        state.rig_in_use, origin ? std::optional(paired) : std::nullopt});
}

Scan Ranger::collect() {
  state_->owner.require("this Ranger");
  if (in_flight() == 0) throw Error("collect() was called with no frame submitted");
  State::InFlight oldest = std::move(state_->busy.front());
  state_->busy.pop_front();
  std::vector<LaserOutcome> outcomes;
  for (const auto& queue : oldest.queues)
    std::ranges::move(with_opencl([&] { return queue->finish_lasers(); }),
                      std::back_inserter(outcomes));
  Scan scan = state_->assembler.assemble(std::move(outcomes), oldest.stamp, *oldest.rig);
  state_->idle.push_back(std::move(oldest.queues));
  if (oldest.shot)
    FrameInternals::origin(oldest.shot->lit)->review(*oldest.shot, scan, oldest.rig->whole);
  return scan;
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

std::size_t Ranger::in_flight() const { return state_->busy.size(); }
const Rig& Ranger::rig() const { return state_->rig; }
ScanLines Ranger::scan_lines(std::size_t laser) const {
  if (laser >= state_->planners.size())
    throw Error("the rig has no laser " + std::to_string(laser));
  return state_->planners[laser].lines();
}
FramePool Ranger::pool() const { return state_->device.pool; }
std::string Ranger::device_name() const { return state_->device.name; }
std::vector<std::string> Ranger::devices_passed_over() const { return state_->device.passed_over; }

}  // namespace rangeline
