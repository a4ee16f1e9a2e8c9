#pragma once

#include <span>
#include <string>

#include "rangeline/rig.hpp"

/// Changes to a rig and its lasers that the commands, the calibration and the window have in
/// common.
namespace rangeline {

/// Gives one laser these settings, and leaves the other lasers as they are. In a rig without a
/// list, the only laser has the index 0.
void set_laser_settings(Rig& rig, std::size_t laser, const Settings& settings);

/// A tool that names no laser measures on the first of the list. This writes that laser's name into
/// such tools, so that they stay with it when another laser becomes the first.
void pin_tools_to_first_laser(Rig& rig);

/// Removes the mounting, and switches off the settings that need one. The guards stay on.
void remove_mounting(Rig& rig);

/// Undoes with_only_lasers() for a rig that may have been edited since. Returns `rig`, which must
/// have a list, with the lasers of `whole` that are named in `left_out` and with their tools. They
/// get their old places in the lists.
Rig with_lasers_restored(Rig rig, Rig whole, std::span<const std::string> left_out);

}  // namespace rangeline
