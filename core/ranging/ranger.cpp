#include "rangeline/ranger.hpp"

#include <deque>

#include "core/base/text.hpp"
#include "core/ranging/direction.hpp"
#include "core/ranging/rig_check.hpp"

namespace rangeline {

struct Ranger::State {
  Device device;
  Rig rig;
  ScanLines lines;  ///< The rig's, with `automatic` replaced once the direction is known.
  std::optional<Background> background;
  std::shared_ptr<const Plan> plan;  ///< Null after a change.
  std::vector<std::unique_ptr<Lane>> idle;
  std::deque<std::unique_ptr<Lane>> busy;
};

Ranger::Ranger(const Rig& rig, std::string_view device) {
  check_rig(rig);
  state_ = with_opencl([&] {
    return std::make_unique<State>(State{Device(device), rig, lines_by_rig(rig)});
  });
}

Ranger::Ranger(Ranger&& other) noexcept = default;
Ranger& Ranger::operator=(Ranger&& other) noexcept = default;
Ranger::~Ranger() = default;

Scan Ranger::measure(const Frame& frame) {
  if (in_flight() > 0)
    throw Error("measure() was called while submitted frames wait to be collected");
  submit(frame);
  return collect();
}

void Ranger::submit(const Frame& frame) {
  if (in_flight() == max_in_flight)
    throw Error(
        concat("no more than ", max_in_flight, " frames can be in flight: collect() one first"));
  with_opencl([&, &s = *state_] {
    if (s.idle.empty()) s.idle.push_back(std::make_unique<Lane>(s.device));
    // A lane that fails is dropped, with whatever it had under way.
    std::unique_ptr<Lane> lane = std::move(s.idle.back());
    s.idle.pop_back();

    if (s.lines.kind == ScanLines::Kind::automatic) {
      if (const auto found = lines_by_frame(*lane, frame, s.rig, s.background)) {
        s.lines = *found;
        s.plan.reset();
      }
    }
    if (!s.plan || s.plan->layout != frame.layout()) {
      s.plan = std::make_shared<Plan>(
          make_plan(s.rig, s.lines, frame.layout(), s.background.has_value()));
    }
    lane->start(frame, s.plan, s.background);
    s.busy.push_back(std::move(lane));
  });
}

Scan Ranger::collect() {
  if (in_flight() == 0) throw Error("collect() was called with no frame submitted");
  std::unique_ptr<Lane> lane = std::move(state_->busy.front());
  state_->busy.pop_front();
  Scan scan = with_opencl([&] { return lane->finish(); });
  state_->idle.push_back(std::move(lane));
  return scan;
}

std::size_t Ranger::in_flight() const { return state_->busy.size(); }

void Ranger::configure(const Rig& rig) {
  if (rig == state_->rig) return;
  check_rig(rig);
  // A direction that a frame has shown outlasts a change of thresholds.
  const ScanLines lines = lines_by_rig(rig);
  if (lines != lines_by_rig(state_->rig)) state_->lines = lines;
  state_->rig = rig;
  state_->plan.reset();
}

const Rig& Ranger::rig() const { return state_->rig; }

void Ranger::set_background(const std::optional<Frame>& background) {
  if (!background && !state_->background) return;
  state_->background = with_opencl([&] {
    return background ? std::optional(Background(state_->device, *background)) : std::nullopt;
  });
  state_->plan.reset();
}

ScanLines Ranger::scan_lines() const { return state_->lines; }

FramePool Ranger::pool() const { return state_->device.pool; }

std::string Ranger::device_name() const { return state_->device.name; }

}  // namespace rangeline
