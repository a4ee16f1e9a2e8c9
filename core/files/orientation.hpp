#pragma once

#include "rangeline/frame.hpp"

struct AVStream;

namespace rangeline {

/// What brings a stored picture upright: first the transposition, then the mirrorings.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;  ///< Left becomes right.
  bool mirror_y = false;  ///< Top becomes bottom.
  friend bool operator==(const Orientation&, const Orientation&) = default;
};

/// What a video track's rotation tag says.
Orientation orientation_of(const AVStream& track);

/// The frame turned upright, without resampling its brightness.
Frame turn_upright(const Frame& frame, Orientation orientation, const FramePool& pool);

}  // namespace rangeline
