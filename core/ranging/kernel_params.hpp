#pragma once

#include "core/ranging/kernel_types.hpp"
#include "rangeline/rig.hpp"

/// A frame's layout and a rig, in the terms of the kernels.
namespace rangeline {

kernel::Pixels kernel_pixels(const FrameLayout& layout);

kernel::Geometry kernel_geometry(const Rig& rig, Size frame_size);

/// Everything but the direction and the extent of the search.
kernel::Params kernel_params(const Rig& rig, const FrameLayout& layout);

}  // namespace rangeline
