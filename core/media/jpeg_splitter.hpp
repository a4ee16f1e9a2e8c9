#pragma once

#include "core/media/libav.hpp"

namespace rangeline {

/// Makes sure that each frame of raw MJPEG (concatenated JPEGs) gets a packet of its own.
///
/// libav ends a packet at the next start marker, so a frame whose marker is damaged arrives at the
/// end of the previous frame's packet. No decoder would notice it there, and every later frame
/// would get a number that is too low.
class JpegSplitter {
 public:
  /// Use this in place of av_read_frame(). For inputs other than raw MJPEG it only calls that
  /// function.
  int read(AVFormatContext& input, AVPacket& packet);
  /// Discards the rest of the last packet. Call it after a seek.
  void reset() { av_packet_unref(rest_.get()); }

 private:
  av::PacketPtr rest_ = av::make_packet();
};

}  // namespace rangeline
