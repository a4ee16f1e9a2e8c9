#pragma once

#include "rangeline/frame.hpp"

/// Moving samples between packings without changing one of them. libswscale is not used: it gives
/// no such promise, and loses the last column of some formats at odd widths.
namespace rangeline::recording {

/// The same layout with its planes and rows end to end.
FrameLayout without_padding(const FrameLayout& layout);

/// The packing of the same samples that lossless codecs take: planes for YUV, RGB for BGR.
FrameLayout stored_layout(const FrameLayout& layout);

/// The frame's samples in another packing: one with the same size and the same stored_layout().
/// Throws Error if it is not.
Frame repack(const Frame& frame, const FrameLayout& layout, const FramePool& pool);

}  // namespace rangeline::recording
