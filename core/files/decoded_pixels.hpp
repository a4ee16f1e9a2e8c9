#pragma once

#include "core/files/libav.hpp"
#include "core/files/scaler.hpp"
#include "rangeline/frame.hpp"

/// The way from a codec's output to a Frame.
namespace rangeline {

/// A codec's get_buffer2: where the kernels can read the format, all planes go into one buffer of
/// the FramePool that the codec's `opaque` points at.
int decode_into_pool(AVCodecContext* codec, AVFrame* frame, int flags) noexcept;

/// Without a copy if decode_into_pool() placed it; else converted to the nearest format that the
/// kernels read. Transparency is dropped.
Frame to_frame(av::FramePtr decoded, Scaler& scaler, const FramePool& pool);

}  // namespace rangeline
