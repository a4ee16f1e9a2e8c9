#pragma once

#include <string>

#include "rangeline/error.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// For outputs that hold nothing but metres.
inline void require_calibrated(const Rig& rig, const std::string& file_name) {
  if (rig.calibrated()) return;
  throw Error("cannot write " + file_name +
              ": it holds distances, which need a calibrated rig.\n"
              "Give --rig FILE, or make one with 'rangeline calibrate'.");
}

}  // namespace rangeline
