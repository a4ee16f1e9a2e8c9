#include "app/model/calibration/rig_basis.hpp"

#include "app/model/travel_capture.hpp"
#include "calib/guide/guide.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::ui {
namespace {

bool has_same_optics(Rig rig, const Rig& other) {
  rig.mounting = other.mounting;
  return same_geometry(rig, other);
}

}  // namespace

std::optional<std::string> RigBasis::conflict_with(const Rig& rig) const {
  // TravelCapture follows the rig's changes by itself.
  if (method_ == CalibrationMethod::travel) return std::nullopt;
  const std::vector<std::string> names = laser_names_of(rig);
  if (names != laser_names_of(start_) && names != laser_names_of(used_)) {
    return "The rig's lasers have changed since this calibration began. Undo that change, or start "
           "again.";
  }
  if (keeps_geometry(method_) && !has_same_optics(rig, start_) && !has_same_optics(rig, used_)) {
    return "The rig's lens or laser calibration has changed since this calibration began. Restore "
           "it, or start again.";
  }
  return std::nullopt;
}

bool RigBasis::has_other_settings(const Rig& rig) const {
  const auto same_as = [&](const Rig& other) {
    return rig.settings == other.settings &&
           std::ranges::equal(rig.lasers, other.lasers, [&](const Laser& a, const Laser& b) {
             return settings_of_laser(rig, a) == settings_of_laser(other, b);
           });
  };
  return method_ != CalibrationMethod::travel && !same_as(start_) && !same_as(used_);
}

Rig RigBasis::merge(const Rig& rig, Rig fitted) const {
  if (method_ == CalibrationMethod::travel) return with_travel(rig, fitted);
  std::erase_if(fitted.lasers, [&](const Laser& laser) {
    return std::ranges::count(unused_lasers_, laser.name) > 0;
  });
  // The fit copies from the starting rig whatever it does not measure. Those copies may be out of
  // date, so they are taken out.
  if (method_ != CalibrationMethod::turntable) fitted.motion.turntable.reset();
  if (method_ == CalibrationMethod::floor && fitted.mounting && rig.mounting) {
    fitted.mounting->x_m = rig.mounting->x_m;
    fitted.mounting->y_m = rig.mounting->y_m;
    if (rig.mounting->yaw_deg != start_.mounting.value_or(Mounting{}).yaw_deg)
      fitted.mounting->yaw_deg = rig.mounting->yaw_deg;
  } else if (method_ != CalibrationMethod::floor && fitted.mounting == start_.mounting) {
    fitted.mounting.reset();
  }
  return calib::with_calibration(rig, fitted);
}

}  // namespace rangeline::ui
