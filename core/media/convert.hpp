#pragma once

#include <opencv2/core/mat.hpp>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

// Pixel conversions on the CPU, for reading files, drawing, saving and calibrating. Ranging does
// not need them, because the kernels read every PixelFormat directly.

/// Wraps one plane of a frame in a cv::Mat, without copying. Every format but `nv12` works. Write
/// to the matrix only while no other code has the frame.
cv::Mat as_mat(const Frame& frame, std::size_t plane = 0);

/// Converts a frame to BGR, using the YUV matrix and range in its layout. A Bayer mosaic is
/// demosaiced, and a BGR frame is returned unchanged.
Frame to_bgr(const Frame& frame, const FramePool& pool = {});

/// Estimates the true bit depth of 16-bit samples from their values, and returns 8, 10, 12 or 16.
/// Cameras commonly save 10 or 12 bits unscaled, and no picture format records that. A few hot
/// pixels are ignored, and so are the first and last rows, where cameras embed metadata.
int bits_in_use(const cv::Mat1w& samples);

/// Converts a frame to 8-bit grey if none of its pixels has any colour. Otherwise returns it as it
/// is.
Frame grey_if_colourless(const Frame& frame, const FramePool& pool = {});

/// The operations that turn a stored picture upright. The transposition is applied before the
/// mirrorings.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;  ///< Left becomes right.
  bool mirror_y = false;  ///< Top becomes bottom.
  friend bool operator==(const Orientation&, const Orientation&) = default;
};

/// Applies an orientation to a frame. Luma and RGB samples are only moved. Subsampled chroma may
/// have to be interpolated to 4:4:4 first.
Frame turn_upright(const Frame& frame, Orientation orientation, const FramePool& pool);

/// Applies the user's settings to a frame decoded from a file or stream: the bit depth, the Bayer
/// mosaic, and the orientation `tag` unless `declared.as_stored` is set. If no depth is declared
/// for 16-bit grey, it is estimated from this frame alone.
Frame as_declared(const Frame& frame, Orientation tag, const CameraSettings& declared,
                  const FramePool& pool);

/// Returns the layout in which lossless codecs accept the same samples: planar for packed YUV, RGB
/// for BGR, and without padding.
FrameLayout stored_layout(const FrameLayout& layout);

/// Copies a frame's samples into another layout without changing any value, for example from YUYV
/// to planar 4:2:2. Throws Error unless both layouts have the same size and stored format.
Frame repack(const Frame& frame, const FrameLayout& layout, const FramePool& pool);

}  // namespace rangeline
