#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/sources/camera/device.hpp"
#include "rangeline/controls.hpp"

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

/// Keeps a camera's controls as the user chose them from one connection to the next, and leaves
/// the camera as it was found: controls outlast the program that sets them.
class ControlKeeper final : public CameraControls {
 public:
  ControlKeeper(std::map<std::string, std::string> wanted, Warn warn);

  /// Sets the chosen controls on a device, which must live until detach(). Each that fails is
  /// named in a warning.
  void attach(const Device& device);
  /// Writes them once more: some cameras forget them as they start to stream, and still report
  /// them.
  void renew();
  /// Puts back the values that were found, if the device still listens.
  void detach();

  [[nodiscard]] std::vector<Control> list() const override;
  std::string set(std::string_view name, std::string_view value) override;
  [[nodiscard]] std::map<std::string, std::string> chosen() const override;

 private:
  std::string change(std::string_view name, std::string_view value);
  /// Writes one value, notes what it replaced, and returns it as it reads back.
  Control write(const Control& wanted);

  const Warn warn_;
  mutable std::mutex mutex_;
  const Device* device_ = nullptr;
  std::vector<Control> controls_;  ///< As they were read last.
  std::map<std::string, std::string> chosen_;
  std::vector<Control> found_;  ///< Each changed control as it was at first, in order of change.
};

}  // namespace rangeline::v4l2
