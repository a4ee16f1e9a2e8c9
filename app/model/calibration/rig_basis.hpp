#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/model/calibration/form.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::ui {

/// The rig from which a calibration started. The user may edit the rig while the calibration is
/// under way, and this class makes sure that using the result never takes back such an edit.
class RigBasis {
 public:
  /// `unused_lasers` names those that --only has left out of `rig`.
  RigBasis(CalibrationMethod method, const Rig& rig, std::vector<std::string> unused_lasers = {})
      : method_(method), start_(rig), used_(rig), unused_lasers_(std::move(unused_lasers)) {}

  /// Says why the calibration does not suit this rig, or returns nothing if it does.
  [[nodiscard]] std::optional<std::string> conflict_with(const Rig& rig) const;
  /// Whether the rig has other settings than those with which the calibration finds the laser.
  [[nodiscard]] bool has_other_settings(const Rig& rig) const;
  /// Returns `rig` with what the calibration has found, which is in `fitted`.
  [[nodiscard]] Rig merge(const Rig& rig, Rig fitted) const;
  /// Notes the rig that using a result gave, since that change is not the user's edit.
  void note_use(const Rig& rig) { used_ = rig; }
  /// Whether using a result gave just this rig.
  [[nodiscard]] bool came_from_use(const Rig& rig) const { return rig == used_ && rig != start_; }

 private:
  CalibrationMethod method_;
  Rig start_;
  Rig used_;
  std::vector<std::string> unused_lasers_;
};

}  // namespace rangeline::ui
