#include "app/model/command_run.hpp"

#include <fmt/format.h>

#include "core/engine/planner.hpp"
#include "core/rig/rig_check.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline::ui {

std::vector<std::vector<Segment>> planned_scan_lines(const Rig& rig, const FrameLayout& frames) {
  std::vector<std::vector<Segment>> by_laser;
  for (std::size_t laser = 0; laser < rig.laser_count(); ++laser) {
    const Rig own = rig.of_laser(laser);
    by_laser.push_back(*make_plan(own, lines_by_rig(own), frames).segments);
  }
  return by_laser;
}

std::vector<std::string> changes_between(const Rig& before, const Rig& after) {
  std::vector<std::string> changes;
  if (!same_geometry(before, after)) changes.emplace_back("the calibration");
  if (before.motion != after.motion) changes.emplace_back("the motion");
  if (before.camera != after.camera) changes.emplace_back("the camera's controls");
  if (before.measuring != after.measuring) changes.emplace_back("the measuring tools");
  const bool by_laser = !after.lasers.empty() && laser_names_of(before) == laser_names_of(after);
  for (std::size_t i = 0; i < (by_laser ? after.lasers.size() : 1); ++i) {
    const Settings old_settings = before.of_laser(i).settings;
    const Settings new_settings = after.of_laser(i).settings;
    for (const SettingSpec& spec : setting_specs()) {
      const std::string value = spec.get(new_settings);
      if (value == spec.get(old_settings)) continue;
      if (by_laser && !is_shared_by_lasers(spec)) {
        changes.push_back(fmt::format("--set {}.{}={}", after.lasers[i].name, spec.name, value));
      } else if (i == 0) {
        changes.push_back(fmt::format("--{} {}", spec.name, value));
      }
    }
  }
  if (changes.empty() && before != after) changes.emplace_back("the rig's other values");
  return changes;
}

}  // namespace rangeline::ui
