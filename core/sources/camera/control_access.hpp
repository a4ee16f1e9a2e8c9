#pragma once

#include <string_view>
#include <vector>

#include "core/sources/camera/controls.hpp"
#include "core/sources/camera/device.hpp"

namespace rangeline::v4l2 {

/// Every control that holds a single value, with that value. Tables and structures are left out.
std::vector<Control> list_controls(const Device& device);

/// By its name, by the name that older kernels gave it, or by a short one such as "exposure".
/// Throws an Error with the nearest right name.
const Control& find_control(const std::vector<Control>& controls, std::string_view name);

/// `control` with the value that `text` stands for. Throws an Error that says what it takes.
Control with_value(Control control, std::string_view text);

/// Gives the driver the control's value. Returns 0 or the errno.
int write_control(const Device& device, Control control);

}  // namespace rangeline::v4l2
