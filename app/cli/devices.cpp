#include <fmt/core.h>

#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/cli/window_support.hpp"
#include "core/base/text.hpp"
#include "core/engine/devices.hpp"
#include "core/sources/camera/cameras.hpp"

namespace rangeline {
namespace {

/// Prints a line for each format and size, with all its frame rates. Modes that differ only in
/// their rate must be adjacent.
void print_modes(const std::vector<CameraMode>& modes) {
  if (!modes.empty()) fmt::print("    modes (--pixel-format, --size, --fps)\n");
  for (auto mode = modes.begin(); mode != modes.end();) {
    const CameraMode& first = *mode;
    std::string rates;
    for (; mode != modes.end() && mode->pixel_format == first.pixel_format &&
           mode->size == first.size;
         ++mode) {
      if (mode->frames_per_s > 0) rates += fmt::format("{:.4g} ", mode->frames_per_s);
    }
    fmt::print("      {:7} {:>9}  {}\n", first.pixel_format, to_text(first.size),
               rates.empty() ? "rate unknown" : rates + "frames/s");
  }
}

/// Describes the values that a camera's control accepts.
std::string allowed_values_text(const Control& control) {
  std::string choices;
  for (const auto& [value, name] : control.choices) {
    choices += fmt::format("{}{}", choices.empty() ? "" : ", ", name);
  }
  switch (control.kind) {
    case Control::Kind::integer:
      return fmt::format("{} to {}{}, default {}", control.min, control.max,
                         control.step > 1 ? fmt::format(" in steps of {}", control.step) : "",
                         control.default_value);
    case Control::Kind::boolean: return fmt::format("0 or 1, default {}", control.default_value);
    case Control::Kind::menu: return choices;
    case Control::Kind::text: return fmt::format("{} to {} characters", control.min, control.max);
    default: return "a button";
  }
}

void print_controls(const std::vector<Control>& controls) {
  if (!controls.empty()) fmt::print("    controls (--control NAME=VALUE)\n");
  for (const Control& control : controls) {
    const std::string setting = control.name + (control.readable ? "=" + control.value_text() : "");
    fmt::print("      {:40} {}{}{}\n", setting, allowed_values_text(control),
               control.read_only ? "; read-only" : "", control.inactive ? "; inactive" : "");
  }
}

void print_cameras() {
  fmt::print("Cameras\n");
  const std::vector<CameraInfo> cameras = list_cameras();
  if (cameras.empty()) {
    fmt::print(
        "  None. Plug one in (a container needs --device /dev/video0), or try the simulator:\n"
        "  {}\n",
        demo_command);
  }
  for (const CameraInfo& camera : cameras) {
    fmt::print("  {}{}\n", camera.node,
               camera.name.empty() ? "" : fmt::format("  {} ({})", camera.name, camera.driver));
    if (camera.path != camera.node) fmt::print("    stable path: {}\n", camera.path);
    if (camera.problem) fmt::print("    {}\n", *camera.problem);
    print_modes(camera.modes);
    print_controls(camera.controls);
  }
}

void print_opencl_devices() {
  fmt::print("\nOpenCL devices (--device)\n");
  try {
    bool has_gpu = false;
    int index = 0;
    for (const DeviceInfo& device : list_devices()) {
      fmt::print("  {}  {}  {}\n     {} compute units, {}, {}\n", index++,
                 device.is_gpu ? "gpu" : "cpu", device.name, device.compute_units, device.platform,
                 device.version);
      has_gpu = has_gpu || device.is_gpu;
    }
    if (has_gpu) return;
    fmt::print(
        "  No GPU, and none is needed. To use one, install its driver: see docs/install.md.\n");
  } catch (const Error& error) {
    fmt::print("  None: {}\n", error.what());
  }
}

void print_display() {
  fmt::print("\nDisplay\n");
  if (!build_has_window) {
    fmt::print("  This build has no window. 'rangeline scan --serve' needs no display.\n");
    return;
  }
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY"}) {
    const char* const value = std::getenv(variable);
    if (value == nullptr || *value == '\0') continue;
    fmt::print("  {}={}\n", variable, value);
    return;
  }
  fmt::print(
      "  None, so the window cannot open. 'rangeline scan' works without a display,\n"
      "  and with --serve it shows the picture in a browser.\n");
}

}  // namespace

Command devices_command() {
  return {
      .name = "devices",
      .summary =
          "Lists the cameras with their modes and controls, the OpenCL devices and the display.",
      .examples = {"rangeline devices"},
      .run = [] {
        print_cameras();
        print_opencl_devices();
        print_display();
        return 0;
      }};
}

}  // namespace rangeline
