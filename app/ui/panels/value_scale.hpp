#pragma once

#include <cmath>
#include <string>

#include "app/ui/model/session.hpp"
#include "app/ui/toolkit/plot.hpp"

namespace rangeline::ui {

/// Lengths in the chosen unit; without a calibrated rig, pixels.
class ValueScale {
 public:
  explicit ValueScale(const Session& session)
      : calibrated_(session.rig().calibrated()), unit_(session.unit()) {}

  /// A difference that is too small to matter.
  [[nodiscard]] double grain() const { return calibrated_ ? 0.0001 : 0.01; }

  [[nodiscard]] std::string text(double value, double grains = 1) const {
    return calibrated_ ? length_text(value, unit_, grains * grain())
                       : number_text(value, 2) + (std::isnan(value) ? "" : " px");
  }

  [[nodiscard]] Axis axis(const Interval& shown) const {
    if (!calibrated_) return {shown, " px"};
    return {shown, " " + std::string(name_of(unit_)), in_unit(1, unit_)};
  }

 private:
  bool calibrated_;
  Unit unit_;
};

}  // namespace rangeline::ui
