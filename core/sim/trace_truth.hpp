#pragma once

#include "core/sim/camera_rays.hpp"
#include "core/sim/truth.hpp"

namespace rangeline::sim {

/// Follows the laser's own rays, so the truth owes nothing to the rendered picture.
Truth trace_truth(const Scene& scene, const CameraRays& rays, double time_s);

}  // namespace rangeline::sim
