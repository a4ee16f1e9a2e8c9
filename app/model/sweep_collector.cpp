#include "app/model/sweep_collector.hpp"

#include <algorithm>

#include "app/model/readings.hpp"
#include "core/sweep/profiles.hpp"

namespace rangeline::ui {

void SweepCollector::clear() {
  const std::scoped_lock lock(mutex_);
  empty_sweep();
}

void SweepCollector::empty_sweep() {
  sweep_ = Sweep();
  first_setup_ = nullptr;
  status_ = {.revision = {.clearings = status_.revision.clearings + 1}};
  run_ = {};
}

void SweepCollector::start_run(const RunPlan& plan) {
  const std::scoped_lock lock(mutex_);
  open_run(plan);
}

void SweepCollector::open_run(const RunPlan& plan) {
  sweep_.start_run();
  run_ = {.plan = plan, .is_open = true};
  status_.state = RunState::collecting;
  status_.run_share.reset();
}

void SweepCollector::keep() {
  const std::scoped_lock lock(mutex_);
  status_.is_preview = false;
}

void SweepCollector::end_run(RunState reason) {
  const std::scoped_lock lock(mutex_);
  close_run(reason);
}

void SweepCollector::close_run(RunState reason) {
  run_.is_open = false;
  if (status_.state == RunState::collecting || reason == RunState::full) status_.state = reason;
}

void SweepCollector::reach_end_of_source() {
  const std::scoped_lock lock(mutex_);
  if (status_.state == RunState::collecting) status_.state = RunState::complete;
}

void SweepCollector::follow_rig(const SharedSetup& setup) {
  const std::scoped_lock lock(mutex_);
  fits_run(setup);
}

/// Returns false if the rig would put its points elsewhere than the run's rig did. A preview then
/// starts again, and any other run ends.
bool SweepCollector::fits_run(const SharedSetup& setup) {
  if (!run_.setup || run_.setup == setup || same_fixed_frame(run_.setup->rig, setup->rig))
    return true;
  if (status_.is_preview) {
    const RunPlan plan = run_.plan;
    empty_sweep();
    open_run(plan);
  } else {
    close_run(RunState::rig_changed);
  }
  return false;
}

bool SweepCollector::is_new_frame(std::int64_t frame) const {
  if (run_.frames.empty()) return true;
  const std::int64_t first = std::min(frame, *run_.frames.begin());
  const std::int64_t last = std::max(frame, *run_.frames.rbegin());
  return !run_.frames.contains(frame) && (!run_.plan.frames || last - first < *run_.plan.frames);
}

void SweepCollector::add(const Result& result) {
  const Stamp& stamp = result.scan.stamp;
  const Rig& rig = result.setup->rig;
  const std::scoped_lock lock(mutex_);
  // The first frame after a change of the rig is left out, since its pose may be the old rig's.
  if (!fits_run(result.setup) || !run_.is_open) return;
  if (!stamp.pose || stamp.fault == FrameFault::missing || !rig.calibrated()) return;
  if (!is_new_frame(stamp.sequence)) {
    const bool is_past_end = stamp.sequence > *run_.frames.rbegin();
    if (is_past_end && status_.state == RunState::collecting) status_.state = RunState::complete;
    return;
  }
  if (run_.plan.live && rig.motion.turntable) {
    run_.turn.add(*stamp.pose, rig);
    status_.run_share = run_.turn.turned_deg().value_or(0) / 360;
    if (run_.turn.has_made_revolution()) close_run(RunState::complete);
  }
  if (sweep_.points() + result.scan.points.size() > limits_.points ||
      sweep_.scans() == limits_.scans)
    close_run(RunState::full);
  if (!run_.is_open) return;

  sweep_.add(result);
  if (!first_setup_) first_setup_ = result.setup;
  if (run_.frames.empty()) ++status_.runs;
  run_.setup = result.setup;
  run_.frames.insert(stamp.sequence);
  status_.revision.scans = sweep_.scans();
  status_.points = sweep_.points();
  if (run_.plan.frames) {
    const std::int64_t covered = *run_.frames.rbegin() - *run_.frames.begin() + 1;
    status_.run_share = static_cast<double>(covered) / static_cast<double>(*run_.plan.frames);
  }
}

SweepStatus SweepCollector::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

bool SweepCollector::can_join(const Rig& rig) const {
  if (!is_from_scanner(rig)) return false;
  const std::scoped_lock lock(mutex_);
  return !first_setup_ || have_same_axis(first_setup_->rig.motion.turntable, rig.motion.turntable);
}

bool SweepCollector::is_from_scanner(const Rig& rig) const {
  const std::scoped_lock lock(mutex_);
  if (!first_setup_) return true;
  const Rig& first = first_setup_->rig;
  return first.lens == rig.lens && first.mounting == rig.mounting &&
         first.motion.turntable.has_value() == rig.motion.turntable.has_value();
}

SweepCollector::Snapshot SweepCollector::snapshot(const SweepRevision& known,
                                                  std::size_t known_profiles) const {
  const std::scoped_lock lock(mutex_);
  const SweepProfiles& all = SweepInternals::profiles(sweep_);
  if (known.clearings != status_.revision.clearings) known_profiles = 0;
  return {status_.revision,
          {.profiles = {all.profiles.begin() + static_cast<std::ptrdiff_t>(known_profiles),
                        all.profiles.end()},
           .lasers = all.lasers,
           .turntable = all.turntable}};
}

}  // namespace rangeline::ui
