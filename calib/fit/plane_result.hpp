#pragma once

#include "calib/fit/bundle.hpp"
#include "calib/report.hpp"

namespace rangeline::calib {

/// Adjusts a bundle that has its stripes, and puts into the report the rig (`base` with the new
/// geometry and its uncertainty), each view's residuals and held-out error, and what to expect.
/// `noise_px` is the scatter of one point of the stripe.
void report_plane(Bundle bundle, const Rig& base, double noise_px, Report& report);

}  // namespace rangeline::calib
