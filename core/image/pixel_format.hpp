#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"

/// How each pixel format is laid out in memory, and small helpers for frames and layouts.
namespace rangeline {

/// The size of a plane's pixel data, without any padding.
struct PlaneExtent {
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

/// Where one channel's samples lie: in each row of `plane`, at byte `first` and then every `step`
/// bytes.
struct ChannelBytes {
  std::size_t plane = 0;
  std::size_t first = 0;
  std::size_t step = 1;
};

/// The formats' names, in the order of PixelFormat. Recordings store these names.
inline constexpr std::array<std::string_view, 10> pixel_format_names{
    "bgr", "rgb", "grey", "grey16", "yuyv", "uyvy", "nv12", "yuv420", "yuv422", "yuv444"};

/// The Bayer patterns' names, in the order of Mosaic. Recordings store these names.
inline constexpr std::array<std::string_view, 5> mosaic_names{"none", "rggb", "grbg", "gbrg",
                                                              "bggr"};

/// Returns the position of the red pixel in each 2x2 block: x in bit 0, and y in bit 1.
inline int red_corner(Mosaic mosaic) { return static_cast<int>(mosaic) - 1; }

std::string_view name_of(PixelFormat format);
/// Formats a layout as in "1280x720 yuyv".
std::string to_text(const FrameLayout& layout);
bool is_grey(PixelFormat format);
/// Whether the frame has no colour: it is grey, and not a Bayer mosaic.
inline bool is_mono(const FrameLayout& layout) {
  return is_grey(layout.format) && layout.mosaic == Mosaic::none;
}
bool is_yuv(PixelFormat format);
std::size_t plane_count(PixelFormat format);
PlaneExtent plane_extent(PixelFormat format, Size size, std::size_t plane);
/// Returns the channels in the order Y, U, V or R, G, B. A grey format has one channel that takes
/// in every byte, including both bytes of a 16-bit sample.
std::vector<ChannelBytes> channels_of(PixelFormat format);

/// Returns the layout with no padding between its rows and planes, and in `format` if that is
/// given.
FrameLayout without_padding(FrameLayout layout, std::optional<PixelFormat> format = std::nullopt);

/// Returns a frame in a buffer from `pool`. `bytes` are copied to the start of the buffer, and the
/// rest of it is uninitialised.
Frame pooled_frame(const FrameLayout& layout, const FramePool& pool,
                   std::span<const std::uint8_t> bytes = {});

/// Returns a frame with the same bytes and stamp, but another layout. No pixels are copied.
Frame reinterpreted(const Frame& frame, const FrameLayout& layout);

/// Whether two frames refer to the same memory and have the same layout.
inline bool same_pixels(const Frame& a, const Frame& b) {
  return a.bytes().data() == b.bytes().data() && a.layout() == b.layout();
}

/// Throws Error unless both sides are from 1 to limits::side_px.
void check_size(Size size);

}  // namespace rangeline
