#include "app/model/laser_edits.hpp"

#include <algorithm>
#include <utility>

#include "core/rig/geometry.hpp"
#include "core/rig/laser_changes.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::ui {
namespace {

bool is_listed(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Whether two rigs agree in all that a zero depends on, apart from the laser's plane.
bool same_camera_geometry(const Rig& a, const Rig& b) {
  return a.lens == b.lens && a.mounting == b.mounting &&
         moving_coordinates(a) == moving_coordinates(b);
}

/// Turns the only laser of a rig without a list into the list's first entry.
void start_laser_list(Rig& rig, const std::string& name) {
  rig.lasers = {Laser{.name = name,
                      .plane = std::exchange(rig.laser_plane, std::nullopt),
                      .zero = std::exchange(rig.measuring.zero, std::nullopt)}};
}

}  // namespace

std::vector<std::string> laser_names_of(const Rig& rig) {
  std::vector<std::string> names;
  names.reserve(rig.lasers.size());
  for (const Laser& laser : rig.lasers) names.push_back(laser.name);
  return names;
}

std::optional<std::size_t> laser_of_tool(const Rig& rig, const Tool& tool) {
  if (tool.laser.empty()) return 0;
  const auto found = std::ranges::find(rig.lasers, tool.laser, &Laser::name);
  if (found == rig.lasers.end()) return std::nullopt;
  return found - rig.lasers.begin();
}

void edit_setting(Rig& rig, std::string_view name, std::string_view text) {
  const Rig before = rig;
  rig.set(name, text);
  if (split_setting_name(name).second != "laser") return;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const Settings now = rig.of_laser(i).settings;
    if (now.gate().hue_deg && now.laser_hue_deg != before.of_laser(i).settings.laser_hue_deg)
      rig.set(rig.lasers.empty() ? "hue" : rig.lasers[i].name + ".hue", "auto");
  }
}

std::optional<Zero>& zero_of_laser(Rig& rig, std::size_t laser) {
  return rig.lasers.empty() ? rig.measuring.zero : rig.lasers.at(laser).zero;
}

void clear_invalid_zeros(Rig& rig, const Rig& before) {
  const bool same_camera = same_camera_geometry(rig, before);
  if (!same_camera || !same_geometry(rig, before)) rig.measuring.zero.reset();
  for (Laser& laser : rig.lasers) {
    const bool same_plane = before.lasers.empty()
                                ? laser.plane == before.laser_plane && !before.angular
                                : std::ranges::count(before.lasers, laser.plane, &Laser::plane) > 0;
    if (!same_camera || !same_plane) laser.zero.reset();
  }
}

void add_laser(Rig& rig, std::vector<std::string> taken) {
  const auto unused_name = [&] {
    int number = 1;
    while (is_listed(taken, "laser" + std::to_string(number))) ++number;
    return taken.emplace_back("laser" + std::to_string(number));
  };
  if (rig.lasers.empty()) start_laser_list(rig, unused_name());
  rig.lasers.push_back({.name = unused_name()});
}

void rename_laser(Rig& rig, std::size_t laser, const std::string& name) {
  const std::string old_name = std::exchange(rig.lasers.at(laser).name, name);
  for (Tool& tool : rig.measuring.tools) {
    if (tool.laser == old_name) tool.laser = name;
  }
}

void remove_laser(Rig& rig, std::size_t laser) {
  std::vector<std::string> others = laser_names_of(rig);
  std::erase(others, rig.lasers.at(laser).name);
  rig = with_only_lasers(std::move(rig), others);
}

UnusedLasers::UnusedLasers(Rig whole, const std::vector<std::string>& only)
    : whole_(std::move(whole)) {
  if (only.empty()) return;
  first_in_use_ = only.front();
  for (const Laser& laser : whole_.lasers) {
    if (!is_listed(only, laser.name)) names_.push_back(laser.name);
  }
}

Rig UnusedLasers::restored_to(Rig rig) const {
  if (names_.empty()) return rig;
  if (rig.lasers.empty()) start_laser_list(rig, first_in_use_);
  Rig whole = whole_;
  if (!rig.mounting) remove_mounting(whole);
  if (!same_camera_geometry(rig, whole_)) {
    for (Laser& laser : whole.lasers) laser.zero.reset();
  }
  return with_lasers_restored(std::move(rig), std::move(whole), names_);
}

}  // namespace rangeline::ui
