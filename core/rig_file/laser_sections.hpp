#pragma once

#include "core/rig_file/field.hpp"
#include "core/settings/setting_table.hpp"
#include "rangeline/rig.hpp"

/// Reads the sections `lasers:` and `motion:` of a rig file, and the parts that a laser's entry
/// shares with the top level.
namespace rangeline {

LaserPlane read_plane(const RigField& section);
Zero read_zero(const RigField& section);

/// Returns a setting in the syntax of its command-line option. The file may also give it as a list,
/// or as a map for a fan of scan lines.
std::string setting_text(const SettingSpec& spec, const RigField& field);

/// Replaces the rig's lasers with the file's list, which must be read after `detection:`. If the
/// file has no list, the settings under its `detection:` override those of the lasers in `rig`.
void read_lasers(const RigField& file, Rig& rig);

void read_motion(const RigField& section, RigMotion& motion);

}  // namespace rangeline
