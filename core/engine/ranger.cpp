#include "rangeline/ranger.hpp"

#include <deque>
#include <tuple>
#include <utility>

#include "core/base/owning_process.hpp"
#include "core/engine/planner.hpp"
#include "core/image/frame_internals.hpp"
#include "core/image/pixel_format.hpp"
#include "core/interfaces/frame_origin.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "core/scan/guard.hpp"

namespace rangeline {

struct Ranger::State {
  /// A submitted shot that has yet to be collected.
  struct InFlight {
    std::unique_ptr<ShotQueue> shot_queue;
    /// These two are kept only for a frame from open_source(), whose source reviews the scan.
    std::optional<Shot> shot;
    std::shared_ptr<const Rig> rig;
  };

  explicit State(Device opened) : device(std::move(opened)) {}

  /// Lays the caller's rig and background over those that the source holds, which may be null. On
  /// an Error nothing changes.
  void apply(const Rig& callers_rig, const SharedSetup& sources_setup) {
    planner.configure(sources_setup ? laid_over(callers_rig, sources_setup->rig) : callers_rig);
    planner.set_background(background || !sources_setup ? background : sources_setup->background);
    rig_in_use = std::make_shared<const Rig>(planner.rig());
    followed = sources_setup;
  }

  Device device;
  Planner planner;
  Rig rig;                          ///< As the caller gave it.
  std::optional<Frame> background;  ///< As the caller gave it.
  SharedSetup followed;             ///< What the latest frame's source holds for it, or null.
  std::shared_ptr<const Rig> rig_in_use;
  bool has_told_of_devices = false;
  std::vector<std::unique_ptr<ShotQueue>> idle;
  std::deque<InFlight> busy;
  std::vector<Scan> earlier_scans;  ///< The guard compares each scan with these.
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
  state.size_lock.check(*state.rig_in_use, shot.lit.size(), "the rig", "the source");
  with_opencl([&] {
    if (state.idle.empty()) state.idle.push_back(std::make_unique<ShotQueue>(state.device));
    // A ShotQueue that fails is dropped, with whatever it had under way.
    std::unique_ptr<ShotQueue> shot_queue = std::move(state.idle.back());
    state.idle.pop_back();
    state.planner.start(*shot_queue, paired);
    state.busy.push_back(
        {std::move(shot_queue), origin ? std::optional(paired) : std::nullopt, state.rig_in_use});
  });
}

Scan Ranger::collect() {
  state_->owner.require("this Ranger");
  if (in_flight() == 0) throw Error("collect() was called with no frame submitted");
  State::InFlight oldest = std::move(state_->busy.front());
  state_->busy.pop_front();
  Scan scan = with_opencl([&] { return oldest.shot_queue->finish(state_->earlier_scans); });
  if (scan.guard) remember_for_guard(scan, state_->earlier_scans);
  state_->idle.push_back(std::move(oldest.shot_queue));
  if (oldest.shot)
    FrameInternals::origin(oldest.shot->lit)->review(*oldest.shot, scan, *oldest.rig);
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
ScanLines Ranger::scan_lines() const { return state_->planner.lines(); }
FramePool Ranger::pool() const { return state_->device.pool; }
std::string Ranger::device_name() const { return state_->device.name; }
std::vector<std::string> Ranger::devices_passed_over() const { return state_->device.passed_over; }

}  // namespace rangeline
