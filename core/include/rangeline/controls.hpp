#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rangeline {

/// One of a camera's controls, as its driver describes it.
struct Control {
  enum class Kind { integer, boolean, menu, button, text };
  struct Choice {
    std::int64_t value = 0;
    std::string name;
  };

  std::uint32_t id = 0;
  std::string name;   ///< The name for `--control` and rig files: "exposure_time_absolute".
  std::string label;  ///< The driver's own label, such as "Exposure Time, Absolute".
  Kind kind = Kind::integer;
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::int64_t step = 1;
  std::int64_t default_value = 0;
  std::int64_t value = 0;
  int bits = 32;                ///< The width of the integer in which the driver passes `value`.
  std::string text;             ///< The value of a `text` control.
  std::vector<Choice> choices;  ///< The entries of a `menu` control.
  bool inactive = false;        ///< An automatic mode currently overrides the control.
  bool read_only = false;
  bool readable = true;  ///< False for a control that only triggers an action, such as a button.

  /// Returns the value as CameraControls::set() takes it: a menu entry's name, or else a number.
  [[nodiscard]] std::string value_text() const;
};

/// The controls of an open camera. Any thread may call these functions. Each call goes to the
/// driver, which can take milliseconds over USB.
class CameraControls {
 public:
  virtual ~CameraControls() = default;

  /// Returns the controls with their current values, or none while the camera is disconnected.
  [[nodiscard]] virtual std::vector<Control> list() const = 0;

  /// Sets a control to a number, a menu entry, "on" or "off", and returns the value that the driver
  /// accepted. The value is set again after the camera reconnects, and the original value is
  /// restored when the camera closes. Throws an Error that names the control.
  virtual std::string set(std::string_view name, std::string_view value) = 0;

  /// Returns the controls that have been set, with the values that the driver accepted, in the form
  /// of CameraSettings::controls.
  [[nodiscard]] virtual std::map<std::string, std::string> chosen() const = 0;
};

}  // namespace rangeline
