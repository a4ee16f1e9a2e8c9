#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"

namespace rangeline {

/// The bytes that a plane's pixels take, padding aside.
struct PlaneExtent {
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

/// Where the bytes of one channel lie in a row of their plane.
struct ChannelBytes {
  std::size_t plane = 0;
  std::size_t first = 0;
  std::size_t step = 1;
};

/// In the order of PixelFormat. Recordings hold these words.
inline constexpr std::array<std::string_view, 10> pixel_format_names{
    "bgr", "rgb", "grey", "grey16", "yuyv", "uyvy", "nv12", "yuv420", "yuv422", "yuv444"};

/// In the order of Mosaic. Recordings hold these too.
inline constexpr std::array<std::string_view, 5> mosaic_names{"none", "rggb", "grbg", "gbrg",
                                                              "bggr"};

/// Where the red pixel of each 2x2 lies: x in bit 0, and y in bit 1.
inline int red_corner(Mosaic mosaic) { return static_cast<int>(mosaic) - 1; }

std::string_view name_of(PixelFormat format);
/// "1280x720 yuyv"
std::string to_text(const FrameLayout& layout);
bool is_grey(PixelFormat format);
/// Whether it shows no colour.
inline bool is_mono(const FrameLayout& layout) {
  return is_grey(layout.format) && layout.mosaic == Mosaic::none;
}
bool is_yuv(PixelFormat format);
std::size_t plane_count(PixelFormat format);
PlaneExtent plane_extent(PixelFormat format, Size size, std::size_t plane);
/// In the order Y, U, V or R, G, B. Grey is one channel of plain bytes, at any depth.
std::vector<ChannelBytes> channels_of(PixelFormat format);

/// The same layout with its planes and rows end to end, and perhaps in another format.
FrameLayout without_padding(FrameLayout layout, std::optional<PixelFormat> format = std::nullopt);

/// A frame in one of the pool's buffers, which begins with a copy of `bytes`.
Frame pooled_frame(const FrameLayout& layout, const FramePool& pool,
                   std::span<const std::uint8_t> bytes = {});

/// The same pixels and stamp, read in another way.
Frame reinterpreted(const Frame& frame, const FrameLayout& layout);

/// Whether two frames are views of the same memory, read alike.
inline bool same_pixels(const Frame& a, const Frame& b) {
  return a.bytes().data() == b.bytes().data() && a.layout() == b.layout();
}

/// Throws Error unless both sides are from 1 to limits::side_px.
void check_size(Size size);

}  // namespace rangeline
