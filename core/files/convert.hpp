#pragma once

#include <cstdint>
#include <span>

#include "rangeline/frame.hpp"

/// Pixel conversions on the host, for what is not ranging: drawing, saving and calibrating. Each
/// keeps the frame's stamp.
namespace rangeline {

/// The frame as BGR, by its own YUV matrix and range. Mind the result's stride. A frame that is
/// BGR already comes back as it is, so copy the pixels before drawing on them.
Frame to_bgr(const Frame& frame, const FramePool& pool = {});

/// How many bits 16-bit samples really hold, judged by their values: 8, 10, 12 or 16. Cameras
/// commonly save 10 or 12 bits unscaled, and no picture format says so.
int bits_in_use(std::span<const std::uint16_t> samples);
/// The same for a `grey16` frame.
int bits_in_use(const Frame& frame);

/// The same pixels, read as having so many bits. Other formats than `grey16` come back as they are.
Frame with_grey16_bits(const Frame& frame, int bits);

/// The frame as grey if none of its pixels has any colour; else the frame itself.
Frame grey_if_colourless(const Frame& frame, const FramePool& pool = {});

}  // namespace rangeline
