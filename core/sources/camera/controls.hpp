#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/sources/camera/device.hpp"
#include "rangeline/controls.hpp"

namespace rangeline::v4l2 {

/// Returns the device's controls with their current values, except those that hold arrays or
/// structures.
std::vector<Control> list_controls(const Device& device);

/// Finds a control by its name, by its name in older kernels, or by a short alias such as
/// "exposure". Throws an Error that suggests the closest name.
const Control& find_control(const std::vector<Control>& controls, std::string_view name);

/// Returns `control` with its value parsed from `text`. Throws an Error that says which values are
/// allowed.
Control with_value(Control control, std::string_view text);

/// Writes the control's value to the driver. Returns 0 or the errno.
int write_control(const Device& device, Control control);

/// Applies the user's control values each time the camera is connected, and restores the original
/// values when it is closed. Without that, V4L2 would keep the values after the program has ended.
/// Any thread may call it.
class ControlKeeper final : public CameraControls {
 public:
  ControlKeeper(std::map<std::string, std::string> wanted, Warn warn);

  /// Applies the chosen values to a device, which must live until detach(). Each control that
  /// cannot be set gets a warning.
  void attach(const Device& device);
  /// Writes the chosen values again. Some cameras forget them when streaming starts, although they
  /// still report them.
  void reapply();
  /// Restores the original values, unless the device has gone.
  void detach();

  [[nodiscard]] std::vector<Control> list() const override;
  std::string set(std::string_view name, std::string_view value) override;
  [[nodiscard]] std::map<std::string, std::string> chosen() const override;

 private:
  /// Sets a control, first switching off any automatic mode that governs it. Returns the value that
  /// the driver took, or throws Error. The caller must hold `mutex_`.
  std::string change(std::string_view name, std::string_view value);
  /// Writes one control and remembers its original value. Returns the control as it reads back.
  Control write(const Control& wanted);

  const Warn warn_;
  mutable std::mutex mutex_;
  const Device* device_ = nullptr;
  std::vector<Control> controls_;              ///< All controls, as they were last read.
  std::map<std::string, std::string> chosen_;  ///< The user's values, by the control's name.
  /// The original state of each control that has been changed, in the order of their first changes.
  std::vector<Control> originals_;
};

}  // namespace rangeline::v4l2
