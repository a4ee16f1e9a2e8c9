#pragma once

#include <functional>

#include "rangeline/pipeline.hpp"

namespace rangeline {

/// What open_source() attaches to each frame, so that a user's own Ranger can treat the frame as a
/// Pipeline would.
struct FrameOrigin {
  std::optional<Frame> dark;  ///< The frame's laser-off partner, if the source has a strobe.
  SharedSetup own_setup;      ///< The set-up from a recording or the simulator, or null.
  /// Hands the frame's scan back to its source, which warns of problems in the scan and adjusts the
  /// exposure. Any thread may call this function, even after the source is gone.
  std::function<void(const Shot& shot, const Scan& scan, const Rig& rig)> review;
  std::vector<Turn> turns;  ///< Each laser's frame, if the lasers are switched in turn.
  /// Reports a warning through the source. After the source is gone, it does nothing.
  Warn warn;
  bool lacks_pose = false;  ///< The source has poses, but none for this frame.
};

}  // namespace rangeline
