#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/model/readings.hpp"
#include "app/model/tasks.hpp"
#include "calib/methods/travel_calibration.hpp"

namespace rangeline::ui {

/// Calibrates a belt's travel: it keeps the scans while a known object passes, and fits them in the
/// background. Only the session's thread may use it.
class TravelCapture {
 public:
  explicit TravelCapture(Wake wake) : tasks_(std::move(wake)) {}

  /// Discards any scans and starts to collect. Throws Error if the rig or the object will not do.
  void begin(const Rig& rig, const calib::TravelObject& object);
  /// Keeps a scan, unless its frame is not after those that are kept. A change of the rig's
  /// geometry starts the collection again, and a full collection is fitted.
  void add(const RangedScan& ranged);
  void fit();
  /// Discards the report but keeps the scans, so that more can be collected.
  void resume() { report_.reset(); }
  /// Starts the collection again, with the scans of this source.
  void change_source(SourceInfo source);
  void reset();
  /// Takes in a finished fit. Returns true if there was one.
  bool update();

  [[nodiscard]] std::size_t scans() const { return scans_.size(); }
  [[nodiscard]] bool fitting() const { return scans_in_fit_ != nullptr; }
  [[nodiscard]] const std::optional<calib::Report>& report() const { return report_; }
  /// Why the last fit gave no report. It is empty otherwise.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  std::optional<calib::TravelObject> object_;  ///< It is set while a calibration is under way.
  Rig rig_;
  SourceInfo source_;
  std::vector<calib::TravelScan> scans_;
  /// The scans of the running fit. A fit whose scans are no longer these has been cancelled.
  std::shared_ptr<const std::vector<calib::TravelScan>> scans_in_fit_;
  std::optional<calib::Report> report_;
  std::string problem_;
  Tasks tasks_;
};

/// Returns `rig` with the travel of `calibrated`, and everything else as it is.
Rig with_travel(Rig rig, const Rig& calibrated);

}  // namespace rangeline::ui
