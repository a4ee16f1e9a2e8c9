#pragma once

#include <functional>

#include "rangeline/pipeline.hpp"

namespace rangeline {

/// What open_source() attaches to each frame, so that a user's own Ranger can treat the frame as a
/// Pipeline would.
struct FrameOrigin {
  std::optional<Frame> dark;  ///< The frame's partner, if the source has a strobe.
  SharedSetup own_setup;      ///< What a recording or the simulator holds for the frame, or null.
  /// Hands the frame's scan back to its source, which gives the warnings on it and steers the
  /// exposure. Any thread may call it, even after the source is gone.
  std::function<void(const Shot& shot, const Scan& scan, const Rig& rig)> review;
  /// The source's Warn. It too may be called after the source is gone, and then does nothing.
  Warn warn;
};

}  // namespace rangeline
