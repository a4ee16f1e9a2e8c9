#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace rangeline {

/// Detects lost pictures in an H.264 stream from `frame_num` in the slice headers.
///
/// It covers the one case that libav does not notice: the loss of a reference picture directly
/// after a non-reference picture, as in streams with B-frames. The picture after a non-reference
/// picture must have the same `frame_num`, so any other number shows a loss.
class H264Numbering {
 public:
  /// `extradata` is the codec configuration from the container, and may be empty.
  explicit H264Numbering(std::span<const std::uint8_t> extradata);

  /// Returns whether a picture is missing before this packet. Pass every packet, in decoding order.
  [[nodiscard]] bool follows_lost_picture(std::span<const std::uint8_t> packet);
  void restart() { next_number_.reset(); }

 private:
  /// Parses the start of one NAL unit, and returns whether it shows that a picture was lost.
  bool read_unit(std::span<const std::uint8_t> unit);

  /// The size of the length field before each NAL unit, or 0 if start codes separate the units.
  std::size_t length_bytes_ = 0;
  /// The width of `frame_num`, or 0 until a sequence parameter set has given it.
  unsigned number_bits_ = 0;
  /// The `frame_num` that the next slice must have. It is known only after a non-reference picture.
  std::optional<std::uint32_t> next_number_;
};

}  // namespace rangeline
