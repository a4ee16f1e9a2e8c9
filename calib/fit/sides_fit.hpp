#pragma once

#include <vector>

#include "calib/model/calibration_options.hpp"

namespace rangeline::calib {

/// A stripe on a wall that is square to the camera.
struct WallStripe {
  Pixels points;         ///< In order along the stripe.
  double middle_px = 0;  ///< The angular model's p in the middle of the picture.
};

/// Fits the angular model's correction for lens distortion and a slanted stripe. On a wall that is
/// square to the camera, p should be the same all along the stripe. This sets `sides_px` to the
/// polynomial that makes it so, and `sides_error_px` to the error that remains at the stripe's
/// ends.
void fit_sides(const std::vector<WallStripe>& stripes, Size size, AngularModel& model);

}  // namespace rangeline::calib
