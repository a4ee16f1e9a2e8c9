#include "core/rig/laser_changes.hpp"

#include <algorithm>

#include "core/rig/lasers.hpp"

namespace rangeline {
namespace {

template <typename Item>
void insert_near(std::vector<Item>& items, std::size_t index, const Item& item) {
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(std::min(index, items.size())), item);
}

}  // namespace

void set_laser_settings(Rig& rig, std::size_t laser, const Settings& settings) {
  if (rig.lasers.empty()) {
    rig.settings = settings;
  } else {
    rig.lasers.at(laser).settings = own_settings(settings, rig.settings);
  }
}

void pin_tools_to_first_laser(Rig& rig) {
  for (Tool& tool : rig.measuring.tools) {
    if (tool.laser.empty() && !uses_every_laser(tool)) tool.laser = rig.lasers.at(0).name;
  }
}

void remove_mounting(Rig& rig) {
  rig.mounting.reset();
  rig.settings.height_m.reset();
  rig.settings.drop_m.reset();
  if (rig.settings.coordinates == Coordinates::robot)
    rig.settings.coordinates = Coordinates::camera;
  for (Laser& laser : rig.lasers) {
    for (const char* name : {"height", "drop"}) laser.settings.erase(name);
  }
}

Rig with_lasers_restored(Rig rig, Rig whole, std::span<const std::string> left_out) {
  const auto is_left_out = [&](const std::string& name) {
    return std::ranges::count(left_out, name) > 0;
  };
  if (is_left_out(whole.lasers.at(0).name)) pin_tools_to_first_laser(rig);
  for (std::size_t i = 0; i < whole.lasers.size(); ++i) {
    if (is_left_out(whole.lasers[i].name)) insert_near(rig.lasers, i, whole.lasers[i]);
  }
  const std::vector<Tool> tools_as_given = whole.measuring.tools;
  pin_tools_to_first_laser(whole);
  for (std::size_t i = 0; i < tools_as_given.size(); ++i) {
    if (is_left_out(whole.measuring.tools[i].laser))
      insert_near(rig.measuring.tools, i, tools_as_given[i]);
  }
  return rig;
}

}  // namespace rangeline
