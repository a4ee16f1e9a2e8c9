#pragma once

#include <string_view>

#include "rangeline/controls.hpp"
#include "rangeline/error.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Switches a camera's autofocus off, leaves the lens where it is, and warns the user. Focusing
/// changes the focal length, so a calibration is valid at one focus only. Does nothing if autofocus
/// is absent or already off, or if the user has asked for it.
void hold_focus(CameraControls& controls, const Warn& warn);

/// Returns whether this is the name of the focus or the autofocus control.
bool is_focus_control(std::string_view name);

/// Saves the camera's current focus in `settings`, so that it is set again whenever they are used.
void keep_focus(const CameraControls& controls, CameraSettings& settings);

}  // namespace rangeline
