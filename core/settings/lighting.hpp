#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "rangeline/rig.hpp"

/// Parses the values of --strobe and --exposure. The parsers throw Error for a malformed value.
namespace rangeline {

/// A laser that is switched through a serial port: by the DTR or RTS line, or by sending `on_text`
/// and `off_text` to a controller.
struct SerialLine {
  enum class Signal { dtr, rts, text };
  std::string device;
  int baud = 115'200;
  Signal signal = Signal::text;
  std::string on_text;
  std::string off_text;
};
/// A laser that is switched by a GPIO line. `chip` is a path such as /dev/gpiochip0.
struct GpioLine {
  std::string chip;
  unsigned line = 0;
};
struct Strobe {
  bool blinks = false;  ///< Whether the laser is on in some frames and off in others.
  /// How rangeline switches the laser. It is empty if the strobe is off or external.
  std::variant<std::monostate, SerialLine, GpioLine> wire;
};
Strobe parse_strobe(std::string_view text);
inline Strobe strobe_of(const CameraSettings& camera) {
  return parse_strobe(camera.strobe.value_or("off"));
}

/// Throws an Error if the strobe would send commands that came from a rig file and are not those of
/// a known controller. A rig file may come from anyone, and the device on the port could be a
/// machine that obeys the commands.
void refuse_untrusted_strobe_commands(const CameraSettings& camera);

/// Automatic exposure, a fixed time or, if neither is set, the camera's own setting.
struct ExposureChoice {
  bool automatic = false;
  std::optional<double> fixed_ms;
};
ExposureChoice parse_exposure(std::string_view text);
inline ExposureChoice exposure_of(const CameraSettings& camera) {
  return parse_exposure(camera.exposure.value_or("camera"));
}

/// Validates `text` with `parse`, which throws if it is malformed, and returns the text unchanged.
template <auto parse>
std::string checked_by(std::string_view text) {
  parse(text);
  return std::string(text);
}

}  // namespace rangeline
