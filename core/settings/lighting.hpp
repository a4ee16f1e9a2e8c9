#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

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
  friend bool operator==(const SerialLine&, const SerialLine&) = default;
};
/// A laser that is switched by a GPIO line. `chip` is a path such as /dev/gpiochip0.
struct GpioLine {
  std::string chip;
  unsigned line = 0;
  friend bool operator==(const GpioLine&, const GpioLine&) = default;
};
/// How rangeline switches a laser. It is empty if rangeline does not.
using Wire = std::variant<std::monostate, SerialLine, GpioLine>;
inline bool is_connected(const Wire& wire) { return !std::holds_alternative<std::monostate>(wire); }

/// The name that stands for a dark frame in an order of lasers, such as "left,right,off".
inline constexpr std::string_view dark_step_name = "off";

/// One entry in an order of lasers.
struct StrobeStep {
  std::string laser;  ///< A laser's name, or `dark_step_name`.
  Wire wire;          ///< A switch that is given in place of the laser's own.
};

struct Strobe {
  bool blinks = false;  ///< Whether the lasers are on in some frames and off in others.
  Wire wire;            ///< The switch of all the lasers together.
  /// "turns": rangeline switches the lasers one after the other, each with its own switch.
  bool switches_turns = false;
  bool together = false;          ///< "external:together": the lasers do not take turns.
  std::vector<StrobeStep> order;  ///< What follows "external:" or "turns:". It may be empty.
};
Strobe parse_strobe(std::string_view text);
inline Strobe strobe_of(const CameraSettings& camera) {
  return parse_strobe(camera.strobe.value_or("off"));
}

/// Throws an Error if the wire would send commands that are not those of a known controller. Call
/// it for a wire from a rig file. Such a file may come from anyone, and the device on the port
/// could be a machine that obeys the commands. `option` is how the user can give the commands
/// instead.
void refuse_untrusted_commands(const Wire& wire, std::string_view option);

/// Whether the wire switches a laser through a Ciclop's controller.
bool is_ciclop(const Wire& wire);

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
