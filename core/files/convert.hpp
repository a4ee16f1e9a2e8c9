#pragma once

#include "rangeline/frame.hpp"

/// Pixel conversions on the host, for what is not ranging: drawing, saving and calibrating. Each
/// keeps the frame's stamp.
namespace rangeline {

/// The frame as BGR, by its own YUV matrix and range. Mind the result's stride. A frame that is
/// BGR already comes back as it is, so copy the pixels before drawing on them.
Frame to_bgr(const Frame& frame, const FramePool& pool = {});

/// The frame as grey if none of its pixels has any colour; else the frame itself.
Frame grey_if_colourless(const Frame& frame, const FramePool& pool = {});

}  // namespace rangeline
