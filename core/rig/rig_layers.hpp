#pragma once

#include "rangeline/rig.hpp"

/// Combines two rigs, such as the user's and the one that a recording holds.
namespace rangeline {

/// Returns `base` with every value that `top` gives in its place.
CameraSettings laid_over(const CameraSettings& top, CameraSettings base);

/// Returns `base` with every part that `top` gives in its place. This follows the rules by which a
/// rig file overrides a recording's rig. The result is not checked.
Rig laid_over(const Rig& top, const Rig& base);

}  // namespace rangeline
