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
  std::string name;   ///< As `--control` and the rig take it: "exposure_time_absolute".
  std::string label;  ///< The driver's own words: "Exposure Time, Absolute".
  Kind kind = Kind::integer;
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::int64_t step = 1;
  std::int64_t default_value = 0;
  std::int64_t value = 0;
  int bits = 32;                ///< The width in which the driver passes `value`.
  std::string text;             ///< The value of a `text` control.
  std::vector<Choice> choices;  ///< Of a menu.
  bool inactive = false;        ///< An automatic mode has taken it over.
  bool read_only = false;
  bool readable = true;  ///< False for one that acts rather than holds a value, as a button does.

  /// The value as CameraControls::set() takes it: a menu's choice by its name, else a number.
  [[nodiscard]] std::string value_text() const;
};

/// The controls of an open camera. Any thread may call these; each call asks the driver, which
/// can take milliseconds on USB.
class CameraControls {
 public:
  virtual ~CameraControls() = default;

  /// With their present values. Empty while the camera is lost.
  [[nodiscard]] virtual std::vector<Control> list() const = 0;

  /// Sets a control to a number, a menu's choice, or on or off, and returns the value that the
  /// driver took. The value is set again after a reconnect, and undone when the camera closes.
  /// Throws an Error that names the control.
  virtual std::string set(std::string_view name, std::string_view value) = 0;

  /// What has been set, as it was read back: the rig's CameraSettings::controls.
  [[nodiscard]] virtual std::map<std::string, std::string> chosen() const = 0;
};

}  // namespace rangeline
