#pragma once

#include <string_view>

#include "rangeline/controls.hpp"
#include "rangeline/error.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Switches a camera's autofocus off, with the lens where it stands, and tells the user. Focusing
/// changes the focal length, so a calibration holds at one focus only. It does nothing if the user
/// has chosen autofocus, or the camera has none.
void hold_focus(CameraControls& controls, const Warn& warn);

/// Whether a control of this name is the focus or the autofocus.
bool is_focus_control(std::string_view name);

/// Notes the camera's present focus in `settings`, so that it is set again whenever they are used.
void keep_focus(const CameraControls& controls, CameraSettings& settings);

}  // namespace rangeline
