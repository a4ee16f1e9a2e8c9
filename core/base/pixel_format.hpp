#pragma once

#include <cstddef>
#include <string_view>

#include "rangeline/frame.hpp"

namespace rangeline {

/// The bytes that a plane's pixels take, padding aside.
struct PlaneExtent {
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

std::string_view name_of(PixelFormat format);
bool is_grey(PixelFormat format);
bool is_yuv(PixelFormat format);
std::size_t plane_count(PixelFormat format);
PlaneExtent plane_extent(PixelFormat format, Size size, std::size_t plane);

/// Throws Error unless both sides are from 1 to limits::side_px.
void check_size(Size size);

}  // namespace rangeline
