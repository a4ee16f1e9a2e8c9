#include "app/model/travel_capture.hpp"

#include "core/pipeline/timed_travel.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::ui {

void TravelCapture::begin(const Rig& rig, const calib::TravelObject& object) {
  calib::check_travel_input(rig, object);
  reset();
  object_ = object;
  rig_ = rig;
}

void TravelCapture::add(const RangedScan& ranged) {
  if (!object_ || fitting() || report_ || scans_.size() == calib::most_travel_scans) return;
  const Rig& rig = ranged.setup->rig;
  const Stamp& stamp = ranged.scan.stamp;
  if (!rig.calibrated() || stamp.fault != FrameFault::none) return;
  if (!same_geometry(rig, rig_)) {
    scans_.clear();
    rig_ = rig;
  }
  if (!scans_.empty() && stamp.sequence <= scans_.back().frame) return;
  scans_.push_back(calib::travel_scan_of(ranged.scan, rig, ranged.frame_size));
  if (scans_.size() == calib::most_travel_scans) fit();
}

void TravelCapture::fit() {
  if (!object_ || fitting()) return;
  problem_.clear();
  scans_in_fit_ = std::make_shared<const std::vector<calib::TravelScan>>(scans_);
  tasks_.start("Fitting",
               [this, scans = scans_in_fit_, rig = rig_, source = source_,
                object = *object_]() -> Tasks::Completion {
                 std::optional<calib::Report> report;
                 std::string problem;
                 try {
                   report =
                       calib::calibrate_travel(*scans, rig, object, has_true_times(source, rig));
                 } catch (const std::exception& error) {
                   problem = error.what();
                 }
                 return [this, scans, report, problem] {
                   if (scans != scans_in_fit_) return;
                   scans_in_fit_ = nullptr;
                   report_ = report;
                   problem_ = problem;
                 };
               });
}

void TravelCapture::change_source(SourceInfo source) {
  source_ = std::move(source);
  scans_ = {};
}

void TravelCapture::reset() {
  object_.reset();
  scans_ = {};
  scans_in_fit_ = nullptr;
  report_.reset();
  problem_.clear();
}

bool TravelCapture::update() {
  const std::vector<Tasks::Completion> finished = tasks_.collect();
  for (const Tasks::Completion& complete : finished) complete();
  return !finished.empty();
}

Rig with_travel(Rig rig, const Rig& calibrated) {
  const double pose_offset_s = rig.motion.pose_offset_s;
  rig.motion = calibrated.motion;
  rig.motion.pose_offset_s = pose_offset_s;
  rig.practice |= calibrated.practice;
  return rig;
}

}  // namespace rangeline::ui
