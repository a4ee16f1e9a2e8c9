// Inspects the parts for a session. A "run" is one PartInspector with its frames. `run_` gets each
// frame once and counts its parts, and `repeat_` shows the frames that the user plays again.

#include "app/model/belt_collector.hpp"

#include <utility>

#include "app/model/readings.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline::ui {
namespace {

bool same_belt_coordinates(const Rig& a, const Rig& b) {
  return same_fixed_frame(a, b) && a.settings.coordinates == b.settings.coordinates &&
         laser_names_of(a) == laser_names_of(b);
}

/// Removes the oldest parts, until the rest take a bounded amount of memory. The newest one stays.
void forget_old_parts(std::deque<SharedPart>& parts) {
  constexpr std::size_t most_parts = 500;
  constexpr std::size_t most_pixels = 2'000'000;
  std::size_t pixels = 0;
  for (const SharedPart& kept : parts) pixels += kept->part.map.heights_m.size();
  for (; parts.size() > most_parts || (pixels > most_pixels && parts.size() > 1); parts.pop_front())
    pixels -= parts.front()->part.map.heights_m.size();
}

}  // namespace

void BeltCollector::add(const Result& result, bool playing) {
  const std::scoped_lock lock(mutex_);
  try {
    // The first frame after a change of the rig is left out, since its pose may be the old rig's.
    if (!adopt_setup(result.setup) || status_.failure) return;
    const Rig& rig = result.setup->rig;
    if (!rig.measuring.parts.enabled || !rig.calibrated() || rig.motion.turntable) return;
    const Stamp& stamp = result.scan.stamp;
    // While its frames are missing, a source repeats the last one, and the inspector must know.
    const bool is_missing = stamp.fault == FrameFault::missing;
    if (stamp.sequence > counted_to_frame_ || (is_missing && stamp.sequence == counted_to_frame_)) {
      add_new_frame(result);
    } else {
      add_repeated_frame(result, playing);
    }
    ++status_.revision;
  } catch (const std::exception& error) {
    fail(error);
  }
}

void BeltCollector::add_inspected(const SharedSetup& setup, std::int64_t frame,
                                  std::vector<Part> parts, bool sees_belt) {
  const std::scoped_lock lock(mutex_);
  adopt_setup(setup);
  counted_to_frame_ = frame;
  for (Part& part : parts) {
    count(part);
    make_latest(std::move(part));
  }
  status_.state = sees_belt ? BeltState::inspecting : BeltState::blind;
  if (!sees_belt) status_.latest = nullptr;
}

void BeltCollector::add_new_frame(const Result& result) {
  repeat_.reset();
  if (!run_ || run_->final_map) run_ = std::make_unique<Run>(*measuring_);
  counted_to_frame_ = result.scan.stamp.sequence;
  take_parts(run_->inspector.add(result));
  const bool sees_belt = run_->inspector.sees_belt();
  status_.state = sees_belt ? BeltState::inspecting : BeltState::blind;
  if (!sees_belt) status_.latest = nullptr;
}

void BeltCollector::add_repeated_frame(const Result& result, bool playing) {
  const std::int64_t frame = result.scan.stamp.sequence;
  if (!repeat_ && frame == counted_to_frame_) return;
  status_.state = BeltState::repeating;
  if (!repeat_ || repeat_->final_map || frame <= repeat_->last_frame) {
    status_.latest = nullptr;
    if (!playing) return;  // While the user steps back, the map stays as it is.
    repeat_ = std::make_unique<Run>(*measuring_);
  }
  repeat_->last_frame = frame;
  std::vector<Part> parts = repeat_->inspector.add(result);
  const bool sees_belt = repeat_->inspector.sees_belt();
  // While the counts are zero no part can be counted twice, so this run becomes the counted one.
  if (!parts.empty() && status_.counts.total() == 0) {
    run_ = std::move(repeat_);
    counted_to_frame_ = frame;
    status_.state = BeltState::inspecting;
  }
  take_parts(std::move(parts));
  if (!sees_belt) status_.latest = nullptr;
}

void BeltCollector::take_parts(std::vector<Part> parts) {
  for (Part& part : parts) {
    if (!repeat_) count(part);
    part.number = repeat_ ? 0 : status_.counts.total();
    make_latest(std::move(part));
    shown_run()->parts.push_back(status_.latest);
    forget_old_parts(shown_run()->parts);
  }
}

void BeltCollector::make_latest(Part part) {
  status_.latest =
      std::make_shared<const InspectedPart>(InspectedPart{std::move(part), measuring_});
  if (!status_.latest->part.passed) status_.latest_reject = status_.latest;
}

void BeltCollector::count(const Part& part) {
  PartCounts& counts = status_.counts;
  const bool is_whole = part.cut_off == CutOff::none;
  ++(!is_whole ? counts.cut_off : part.passed ? counts.passed : counts.failed);
  for (const PartValue& value : part.values) {
    if (is_whole && value.passed == false) ++counts.failed_by_tool[value.name];
  }
}

void BeltCollector::follow_rig(const SharedSetup& setup) {
  const std::scoped_lock lock(mutex_);
  try {
    adopt_setup(setup);
  } catch (const std::exception& error) {
    fail(error);
  }
}

/// Passes a new rig's tools on to the inspectors. If its calibration or motion differs, the scans
/// so far cannot be joined with the next ones, so this ends the runs and returns false.
bool BeltCollector::adopt_setup(const SharedSetup& setup) {
  const SharedSetup before = std::exchange(setup_, setup);
  if (before == setup) return true;
  status_.failure.reset();
  const Measuring& measuring = setup->rig.measuring;
  const bool fits = !before || same_belt_coordinates(before->rig, setup->rig);
  if (!fits || !measuring.parts.enabled) {
    repeat_.reset();
    if (run_ && !run_->final_map) {
      // A part that is still under the stripe is left to the next run, which finds it cut off.
      std::vector<Part> parts = run_->inspector.finish();
      std::erase_if(parts, [](const Part& part) { return part.cut_off != CutOff::none; });
      take_parts(std::move(parts));
    }
    drop_runs();
  }
  if (!measuring_ || *measuring_ != measuring) {
    measuring_ = std::make_shared<const Measuring>(measuring);
    std::erase_if(status_.counts.failed_by_tool, [&](const auto& entry) {
      return std::ranges::count(measuring.tools, entry.first, &Tool::name) == 0;
    });
    for (Run* run : {run_.get(), repeat_.get()}) {
      if (run != nullptr && !run->final_map) run->inspector.set_measuring(measuring);
    }
  }
  return fits;
}

void BeltCollector::reach_end_of_source() {
  const std::scoped_lock lock(mutex_);
  Run* const run = shown_run();
  if (run == nullptr || run->final_map) return;
  try {
    run->final_map = run->inspector.recent_map(measuring_->parts.max_length_m);
    std::vector<Part> parts = run->inspector.finish();
    if (repeat_ && status_.counts.total() == 0) run_ = std::move(repeat_);
    take_parts(std::move(parts));
    if (status_.state == BeltState::inspecting) status_.state = BeltState::ended;
    ++status_.revision;
  } catch (const std::exception& error) {
    fail(error);
  }
}

void BeltCollector::drop_runs() {
  if (run_ || repeat_ || status_.state != BeltState::waiting) ++status_.revision;
  run_.reset();
  repeat_.reset();
  status_.state = BeltState::waiting;
  status_.latest = nullptr;
}

/// Stops inspecting until the rig or the source changes, or the counts are reset.
void BeltCollector::fail(const std::exception& error) {
  drop_runs();
  status_.failure = error.what();
}

void BeltCollector::change_source() {
  const std::scoped_lock lock(mutex_);
  drop_runs();
  setup_ = nullptr;
  counted_to_frame_ = -1;
  status_.failure.reset();
}

void BeltCollector::lose_sight() {
  const std::scoped_lock lock(mutex_);
  status_.latest = nullptr;
}

void BeltCollector::reset_counts() {
  const std::scoped_lock lock(mutex_);
  status_ = {.state = status_.state, .revision = status_.revision + 1};
  // The parts on the map stay, but their numbers will be given to others.
  if (!run_) return;
  for (SharedPart& shared : run_->parts) {
    auto unnumbered = std::make_shared<InspectedPart>(*shared);
    unnumbered->part.number = 0;
    shared = std::move(unnumbered);
  }
}

BeltStatus BeltCollector::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

BeltStretch BeltCollector::stretch(double length_m) const {
  const std::scoped_lock lock(mutex_);
  const Run* const run = shown_run();
  if (run == nullptr) return {};
  return {run->final_map ? *run->final_map : run->inspector.recent_map(length_m),
          {run->parts.begin(), run->parts.end()}};
}

}  // namespace rangeline::ui
