#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "app/ui/model/session.hpp"
#include "app/ui/toolkit/plot.hpp"

namespace rangeline::ui {

/// Lengths in the chosen unit; without a calibrated rig, pixels.
class ValueScale {
 public:
  explicit ValueScale(const Session& session)
      : calibrated_(session.rig().calibrated()), unit_(session.view.unit) {}

  /// A difference that is too small to matter.
  [[nodiscard]] double grain() const { return calibrated_ ? 0.0001 : 0.01; }

  [[nodiscard]] std::string text(double value) const {
    if (calibrated_) return difference_text(value, unit_);
    return number_text(value, 2) + (std::isnan(value) ? "" : " px");
  }

  [[nodiscard]] Axis axis(const Interval& shown) const {
    if (!calibrated_) return {shown, " px"};
    const bool small = std::max(std::abs(shown.min), std::abs(shown.max)) < 0.1;
    const Unit unit = unit_ == Unit::m && small ? Unit::mm : unit_;
    return {shown, " " + std::string(name_of(unit)), in_unit(1, unit)};
  }

 private:
  bool calibrated_;
  Unit unit_;
};

}  // namespace rangeline::ui
