#pragma once

#include <cstdint>
#include <span>

#include "core/files/libav.hpp"
#include "rangeline/frame.hpp"

namespace rangeline::recording {

/// Turns frames into the packets of a recording's video track: JPEGs as they came, and all else
/// losslessly, each frame by itself.
class PictureEncoder {
 public:
  /// For frames like this one.
  explicit PictureEncoder(const Frame& first);

  void describe(AVCodecParameters& track) const;

  /// The bytes hold until the next call, and as long as the frame. Throws Error for a frame that is
  /// unlike the first, since a track has one size and format.
  std::span<const std::uint8_t> encode(const Frame& frame);

 private:
  FrameLayout stored_;
  FramePool pool_;
  av::CodecPtr codec_;  ///< Null for JPEG.
  av::PacketPtr packet_ = av::make_packet();
};

}  // namespace rangeline::recording
