#pragma once

#include "calib/files/camera_keys.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// Sets the lens's distortion model and coefficients from a camera file. Returns false if the file
/// has no coefficients. Throws an Error if the model is unsupported or the coefficients' order is
/// unknown.
bool read_distortion(const CameraKeys& keys, Lens& lens);

}  // namespace rangeline::calib
