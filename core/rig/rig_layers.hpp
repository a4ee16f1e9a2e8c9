#pragma once

#include "rangeline/rig.hpp"

/// Combines two rigs, such as the user's and the one that a recording holds.
namespace rangeline {

/// Returns `base`, overridden by every value that `top` sets.
CameraSettings laid_over(const CameraSettings& top, CameraSettings base);

/// Returns `base`, overridden by every part that `top` sets. This follows the rules by which a rig
/// file overrides a recording's rig. The result is not passed through check_rig().
Rig laid_over(const Rig& top, const Rig& base);

}  // namespace rangeline
