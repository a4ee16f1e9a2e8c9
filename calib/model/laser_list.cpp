#include "calib/model/laser_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calib/model/laser_finder.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/laser_changes.hpp"
#include "core/rig/lasers.hpp"

namespace rangeline::calib {
namespace {

std::size_t lasers_on(const CalibrationOptions& options) {
  return with_only_lasers(options.rig, options.only).laser_count();
}

bool keeps_other_lasers(const CalibrationOptions& options) {
  return lasers_on(options) < options.rig.laser_count();
}

CameraFile lens_of_rig(const Rig& rig) { return {"the rig", rig.lens.value(), rig.image_size}; }

/// If a laser's new plane is really that of a laser which was said to be off, returns that laser.
const Laser* mistaken_for(const Rig& fitted, std::size_t index, const CalibrationOptions& options) {
  constexpr double same_plane_share = 0.1;
  const Rig& before = options.rig;
  const auto gap = [&](std::size_t other) {
    return (sheet_of(fitted) - sheet_of(before.of_laser(other))).norm();
  };
  for (std::size_t other = 0; other < before.lasers.size(); ++other) {
    if (std::ranges::count(options.only, before.lasers[other].name) == 0 &&
        gap(other) < gap(index) && gap(other) < same_plane_share * sheet_of(fitted).norm())
      return &before.lasers[other];
  }
  return nullptr;
}

}  // namespace

std::size_t lasers_to_fit(const CalibrationOptions& options) {
  return options.lasers.value_or(lasers_on(options));
}

bool fits_list_of_lasers(const CalibrationOptions& options) {
  return lasers_to_fit(options) > 1 || options.rig.lasers.size() > 1;
}

CalibrationOptions options_for_lasers_on(CalibrationOptions options) {
  const std::size_t on = lasers_on(options);
  const std::size_t wanted = lasers_to_fit(options);
  if (!options.only.empty() && wanted != on)
    throw Error(
        fmt::format("--only names {}, but --lasers is {}. Leave --lasers out.", on, wanted));
  if (wanted < on) {
    throw Error(fmt::format(
        "the rig has {} lasers, so a calibration of {} would lose the rest. Name the lasers to "
        "calibrate with --only, or start a new rig.",
        on, wanted));
  }
  if (keeps_other_lasers(options)) {
    if (!options.rig.calibrated()) {
      throw Error(
          "the rig's other lasers have no planes yet, and a rig needs a plane for every laser or "
          "for "
          "none. Calibrate them all with 'rangeline calibrate board', without --only.");
    }
    if (options.camera && options.camera->lens != options.rig.lens) {
      throw Error(fmt::format(
          "{} has another lens than the rig, and the other lasers' planes hold only for the rig's. "
          "Leave --camera out, or calibrate all the lasers with 'rangeline calibrate board'.",
          options.camera->origin));
    }
    options.camera = lens_of_rig(options.rig);
  }
  options.rig = with_only_lasers(options.rig, options.only);
  options.only.clear();
  return options;
}

void refuse_angular_model_in_list(const Rig& rig) {
  if (rig.lasers.empty()) return;
  throw Error(
      "this would give an angular model, which cannot be one of a rig's list of lasers. Use "
      "'rangeline calibrate board', or 'calibrate wall' with a line laser and --camera, or start a "
      "new rig.");
}

CalibrationOptions options_for_one_laser(const CalibrationOptions& options, OneLaserMethod method) {
  const Rig& rig = options.rig;
  if (method == OneLaserMethod::blocks && rig.lasers.size() > 1) {
    throw Error(
        "blocks give a mounting that suits one laser, and the rig's other lasers would then "
        "measure "
        "false heights. Use 'rangeline calibrate board', and then 'calibrate floor' with the board "
        "on the bed.");
  }
  CalibrationOptions one = options_for_lasers_on(options);
  if (one.rig.lasers.size() > 1) {
    throw Error(fmt::format(
        "this method fits one laser, but the rig has {}. Switch the others off and name it, as in "
        "--only {}, or fit them all with 'rangeline calibrate board'.",
        rig.lasers.size(), one.rig.lasers.front().name));
  }
  one.rig = one.rig.of_laser(0);
  if (method == OneLaserMethod::wall && !rig.lasers.empty()) {
    if (!one.camera && rig.lens) one.camera = lens_of_rig(rig);
    if (!one.camera || one.rig.settings.shape == Shape::dot) refuse_angular_model_in_list(rig);
  }
  return one;
}

void put_into_list(Report& report, const CalibrationOptions& options) {
  if (!report.rig || options.rig.lasers.empty()) return;
  const bool keeps_others = keeps_other_lasers(options);
  const Rig fitted = *report.rig;
  if (!keeps_others && !fitted.lasers.empty()) return;
  Rig rig = options.rig;
  rig.image_size = fitted.image_size;
  rig.lens = fitted.lens;
  rig.mounting = fitted.mounting;
  const Rig on = with_only_lasers(rig, options.only);
  for (std::size_t i = 0; i < fitted.laser_count(); ++i) {
    const Rig one = fitted.of_laser(i);
    const std::size_t index =
        laser_index(rig, (fitted.lasers.empty() ? on : fitted).lasers[i].name);
    Laser& laser = rig.lasers[index];
    if (const Laser* const other = keeps_others ? mistaken_for(one, index, options) : nullptr) {
      return report.refuse(fmt::format(
          "the stripe is that of the laser {}, and not of {}. Check --only, and which laser is on.",
          in_quotes(other->name), in_quotes(laser.name)));
    }
    laser.plane = one.laser_plane;
    laser.zero.reset();
    set_colour(laser, rig, one.settings.laser_hue_deg);
  }
  if (keeps_others)
    report.corrections.emplace_back("The lens and the other lasers keep their calibration.");
  report.rig = rig;
}

void set_colour(Laser& laser, const Rig& rig, std::optional<double> hue_deg) {
  const Settings before = settings_of_laser(rig, laser);
  const Settings after = with_hue(before, hue_deg);
  laser.settings["laser"] = after.get("laser");
  if (hue_deg != before.laser_hue_deg && before.gate().hue_deg)
    laser.settings["hue"] = after.get("hue");
}

void replace_lasers(Rig& rig, std::vector<Laser> lasers) {
  if (!rig.lasers.empty() && !lasers.empty() && rig.lasers.front().name != lasers.front().name)
    pin_tools_to_first_laser(rig);
  for (Tool& tool : rig.measuring.tools) {
    if (std::ranges::count(lasers, tool.laser, &Laser::name) == 0) tool.laser.clear();
  }
  rig.lasers = std::move(lasers);
}

}  // namespace rangeline::calib
