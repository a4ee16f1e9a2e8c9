#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "rangeline/ranger.hpp"

namespace rangeline::testing {

/// Settings as pairs of name and value, which are passed to Settings::set().
using Options = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// Ranges a frame on a Ranger that all tests share, since making a Ranger costs more than using it.
/// Without a calibration or a "lines" option, the scan lines are the columns.
inline Scan measure(const Frame& frame, Options options = {}, Rig rig = {},
                    const std::optional<Frame>& background = {}) {
  // This is never destroyed, because the OpenCL driver may be unloaded first at exit.
  static Ranger& ranger = *new Ranger;
  if (!rig.calibrated()) rig.settings.set("lines", "columns");
  for (const auto& [name, value] : options) rig.settings.set(name, value);
  ranger.configure(rig);
  ranger.set_background(background);
  return ranger.measure(frame);
}

}  // namespace rangeline::testing
