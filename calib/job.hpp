#pragma once

#include <optional>
#include <string>

#include "calib/files/camera_file.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// What a calibration starts from, whichever way it goes.
struct Job {
  /// Its settings say how to find the laser. Only its geometry is replaced.
  Rig rig;
  std::optional<CameraFile> camera;
  std::string device = "auto";
  std::optional<double> baseline_m;     ///< From the lens to the laser, if it was measured.
  std::optional<double> tape_offset_m;  ///< How far the lens lies behind the tape's zero, if known.
};

}  // namespace rangeline::calib
