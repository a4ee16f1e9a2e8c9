#include "core/sources/camera/focus_lock.hpp"

#include <algorithm>

namespace rangeline {
namespace {

constexpr std::string_view focus_name = "focus_absolute";

/// Older kernels call the control "focus_auto".
bool is_autofocus(std::string_view name) {
  return name == "focus_automatic_continuous" || name == "focus_auto";
}

}  // namespace

bool is_focus_control(std::string_view name) { return name == focus_name || is_autofocus(name); }

void hold_focus(CameraControls& controls, const Warn& warn) {
  const std::vector<Control> all = controls.list();
  const auto autofocus = std::ranges::find_if(all, is_autofocus, &Control::name);
  if (autofocus == all.end() || autofocus->value == 0 ||
      controls.chosen().contains(autofocus->name))
    return;
  controls.set(autofocus->name, "0");
  std::string message =
      "the camera's autofocus is switched off, since a calibration holds at one focus only.";
  if (const auto focus = std::ranges::find(all, focus_name, &Control::name); focus != all.end()) {
    message += " The focus stays at " + controls.set(focus_name, std::to_string(focus->value)) +
               "; --control focus_absolute=N chooses another.";
  }
  warn(message);
}

void keep_focus(const CameraControls& controls, CameraSettings& settings) {
  for (const Control& control : controls.list()) {
    if (is_focus_control(control.name) && !control.inactive)
      settings.controls[control.name] = std::to_string(control.value);
  }
}

}  // namespace rangeline
