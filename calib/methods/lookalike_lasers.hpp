#pragma once

#include <vector>

#include "calib/methods/laser_names.hpp"

namespace rangeline::calib {

/// Adds advice for each pair of lasers that neither colour nor geometry tells apart when both are
/// on. The report must have its rig, and the bundle the stripes of its lasers.
void advise_on_lookalikes(const Bundle& bundle, const std::vector<NamedLaser>& lasers,
                          Report& report);

}  // namespace rangeline::calib
