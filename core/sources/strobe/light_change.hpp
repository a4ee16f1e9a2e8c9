#pragma once

#include "rangeline/frame.hpp"

namespace rangeline {

/// The evidence that a laser came on or went off between two frames.
struct LightChange {
  int sign = 0;             ///< 1 if it came on, -1 if it went off, and 0 if that is not clear.
  int likely_sign = 0;      ///< As `sign`, but with lower thresholds, for when a guess is needed.
  bool same_scene = false;  ///< Most of the picture matches once the frames are registered.
};

/// Finds out whether a laser of any colour came on or went off between two frames.
///
/// It registers the frames for motion and exposure, and compares their intensity profiles along 24
/// columns and 24 rows. Each profile votes for the frame that has a narrow ridge that the other
/// lacks. If the vote is not decisive, as for a laser dot, it compares the highest such ridge of
/// each frame on every third row.
LightChange light_change(const Frame& before, const Frame& now);

}  // namespace rangeline
