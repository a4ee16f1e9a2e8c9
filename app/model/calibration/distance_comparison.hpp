#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/model/calibration/field.hpp"
#include "app/model/session.hpp"
#include "calib/guide/distance_check.hpp"

namespace rangeline::ui {

/// Compares each laser's range in the middle of the picture with a distance that the user measured.
class DistanceComparison {
 public:
  void observe(const Inspection& inspection);
  void set_known(std::string distance) { known_ = std::move(distance); }

  /// `simulated_m` is the true distance of the simulator's wall. It is used if none is typed.
  [[nodiscard]] CalibrationField field(Unit unit, std::optional<double> simulated_m) const;
  /// Returns a message for each laser, or one that says why there is nothing to compare.
  [[nodiscard]] std::vector<CalibrationMessage> outcomes(const Session& session,
                                                         std::optional<double> simulated_m) const;

 private:
  std::vector<calib::DistanceCheck> checks_{1};  ///< One for each laser.
  std::int64_t observed_number_ = -1;            ///< See InspectionRequest::number.
  std::string known_;
};

}  // namespace rangeline::ui
