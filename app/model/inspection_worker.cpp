#include "app/model/inspection_worker.hpp"
#include <utility>

#include "app/model/laser_edits.hpp"
#include "core/engine/hints.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

/// The hint and the stage times cost extra passes over the frame, so during playback they are
/// refreshed only about as often as a person can read them.
constexpr std::chrono::seconds diagnostics_period{1};

/// If more than this fraction of the scan lines find the stripe, no setting is hiding it.
constexpr double well_found_fraction = 0.8;

}  // namespace

InspectionWorker::InspectionWorker(std::string device, Wake wake)
    : device_(std::move(device)),
      wake_(std::move(wake)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void InspectionWorker::submit(const InspectionRequest& request) {
  const std::scoped_lock lock(mutex_);
  if (request == request_) return;
  request_ = request;
  request_changed_.notify_one();
}

void InspectionWorker::discard() {
  const std::scoped_lock lock(mutex_);
  latest_ = nullptr;
  request_ = {};
  discarded_ = true;
}

std::shared_ptr<const Inspection> InspectionWorker::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

bool InspectionWorker::is_busy() const {
  const std::scoped_lock lock(mutex_);
  return has_open_request();
}

void InspectionWorker::run(const std::stop_token& stop) {
  Inspection inspection;
  std::unique_lock lock(mutex_);
  while (request_changed_.wait(lock, stop, [&] { return has_open_request(); }) &&
         !stop.stop_requested()) {
    const InspectionRequest request = request_;
    discarded_ = false;
    lock.unlock();
    try {
      if (inspection.failure) inspection = {};
      inspect(inspection, request);
    } catch (const std::exception& error) {
      inspection = {.request = request, .failure = error.what()};
    }
    lock.lock();
    if (!discarded_) latest_ = std::make_shared<const Inspection>(inspection);
    wake_();
  }
}

/// Updates the previous inspection for a new request. Only the parts that depend on what changed
/// are computed again, so moving the mouse, for example, does not render the picture again.
void InspectionWorker::inspect(Inspection& inspection, const InspectionRequest& request) {
  if (!inspector_) inspector_.emplace(device_);
  const InspectionRequest before = std::exchange(inspection.request, request);
  const Result& result = *request.result;
  if (request.result != before.result)
    inspection.by_laser = std::make_shared<const std::vector<Result>>(splitter_.split(result));
  const bool new_result = request.result != before.result || request.laser != before.laser ||
                          request.reference_setup != before.reference_setup;
  const auto now = std::chrono::steady_clock::now();
  const bool diagnostics_due = new_result && now >= next_diagnostics_;
  if (diagnostics_due) next_diagnostics_ = now + diagnostics_period;
  // An edit or a jump backwards makes the old hint meaningless, so it cannot wait for the period.
  if (diagnostics_due ||
      (new_result &&
       (!before.result || result.setup != before.result->setup || request.laser != before.laser ||
        result.scan.stamp.sequence < before.result->scan.stamp.sequence))) {
    find_hint(inspection);
  } else if (inspection.hint && share_found(inspection.by_laser->at(inspection.hint_laser).scan) >
                                    well_found_fraction) {
    inspection.hint.reset();
  }
  if (new_result) {
    inspection.comparison = nullptr;
    if (const SharedSetup& setup = request.reference_setup;
        setup && laser_names_of(setup->rig) == laser_names_of(result.setup->rig)) {
      inspector_->look_at(result.shot, setup->rig, setup->background, request.laser);
      const Scan reference = inspector_->scan();
      const Scan& present = inspection.laser_result().scan;
      inspection.comparison = std::make_shared<const ScanComparison>(ScanComparison{
          points_missing_from(reference, present), points_missing_from(present, reference)});
    }
    inspector_->look_at(result.shot, result.setup->rig, result.setup->background, request.laser);
    inspection.candidates = nullptr;
  }

  if (const auto& framing = request.framing; new_result || framing != before.framing) {
    inspection.picture =
        std::make_shared<const Picture>(render(inspection.laser_result().shot.lit, framing));
    inspection.focus = nullptr;
    if (framing.focus) {
      const Region patch = focus_patch(framing.region);
      inspection.focus = std::make_shared<const Focus>(
          measure_focus(inspector_->render(View::grey, patch, {patch.width, patch.height}), patch));
    }
  }

  if (new_result || request.line != before.line) {
    inspection.cross_section.clear();
    if (request.line) inspection.cross_section = inspector_->cross_section(*request.line);
  }
  if (request.line && !inspection.candidates) {
    inspection.candidates =
        std::make_shared<const std::vector<Candidate>>(inspector_->candidates());
  }

  inspection.pixel.reset();
  if (request.pixel) inspection.pixel = inspector_->pixel(request.pixel->x, request.pixel->y);

  if (diagnostics_due) inspection.stage_times = inspector_->stage_times();
}

/// The usual picture is the whole frame, shrunk and in colour. On a CPU, libswscale makes it
/// several times faster than the kernel does, and the frame need not be ranged again.
Picture InspectionWorker::render(const Frame& frame, const InspectionRequest::Framing& framing) {
  const Size whole = frame.size();
  if (framing.view == View::colour && framing.region == Region{0, 0, whole.width, whole.height} &&
      framing.size.width < whole.width) {
    if (auto rgba = shrinker_.shrink(frame, framing.size)) return {framing.size, std::move(*rgba)};
  }
  return inspector_->render(framing.view, framing.region, framing.size);
}

/// Looks for a setting that hides a stripe. The requested laser is tried first.
void InspectionWorker::find_hint(Inspection& inspection) {
  const std::vector<Result>& lasers = *inspection.by_laser;
  inspection.hint.reset();
  for (std::size_t i = 0; i < lasers.size() && !inspection.hint; ++i) {
    const std::size_t laser = (inspection.request.laser + i) % lasers.size();
    inspection.hint_laser = laser;
    inspection.hint = explain_missing_stripe(lasers[laser].scan, lasers[laser].setup->rig,
                                             trial_measure_of(inspection, laser));
  }
}

/// Returns a function that ranges the inspected shot again, with other settings for one laser.
MeasureWithRig InspectionWorker::trial_measure_of(const Inspection& inspection, std::size_t laser) {
  const Result& result = inspection.result();
  if (inspection.by_laser->size() == 1 || !result.shot.turns.empty()) {
    return [this, &own = inspection.by_laser->at(laser)](const Rig& rig) {
      inspector_->look_at(own.shot, rig, own.setup->background);
      return inspector_->scan();
    };
  }
  return measure_among_lasers(result.scan, result.setup->rig, laser,
                              [this, &result](const Rig& rig) {
                                if (!ranger_) ranger_.emplace(rig, device_);
                                ranger_->configure(rig);
                                ranger_->set_background(result.setup->background);
                                return ranger_->measure(result.shot);
                              });
}

}  // namespace rangeline::ui
