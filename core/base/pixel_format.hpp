#pragma once

#include <cstddef>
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

std::string_view name_of(PixelFormat format);
bool is_grey(PixelFormat format);
bool is_yuv(PixelFormat format);
std::size_t plane_count(PixelFormat format);
PlaneExtent plane_extent(PixelFormat format, Size size, std::size_t plane);
/// In the order Y, U, V or R, G, B. Grey is one channel of plain bytes, at any depth.
std::vector<ChannelBytes> channels_of(PixelFormat format);

/// Throws Error unless both sides are from 1 to limits::side_px.
void check_size(Size size);

}  // namespace rangeline
