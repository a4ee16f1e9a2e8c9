#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include "rangeline/rig.hpp"

namespace rangeline {

/// --strobe and --exposure, as their texts mean them. The parsers throw Error.

struct SerialLine {
  enum class Signal { dtr, rts, text };
  std::string device;
  int baud = 115'200;
  Signal signal = Signal::text;
  std::string on_text;
  std::string off_text;
};
struct GpioLine {
  std::string chip;
  unsigned line = 0;
};
struct Strobe {
  bool blinks = false;
  std::variant<std::monostate, SerialLine, GpioLine> wire;  ///< Of a laser that rangeline switches.
};
Strobe parse_strobe(std::string_view text);
inline Strobe strobe_of(const CameraSettings& camera) {
  return parse_strobe(camera.strobe.value_or("off"));
}

/// Throws an Error if the strobe would send texts that came from a rig file and are not those of a
/// known controller. The device at the port could be a machine that obeys them.
void refuse_texts_from_a_file(const CameraSettings& camera);

struct ExposureChoice {
  bool automatic = false;
  std::optional<double> fixed_ms;
};
ExposureChoice parse_exposure(std::string_view text);
inline ExposureChoice exposure_of(const CameraSettings& camera) {
  return parse_exposure(camera.exposure.value_or("camera"));
}

/// The text itself, once `parse` has taken it.
template <auto parse>
std::string checked_by(std::string_view text) {
  parse(text);
  return std::string(text);
}

}  // namespace rangeline
