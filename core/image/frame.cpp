// The members of FrameLayout and Frame. Frame::bytes() is in deferred_rows.cpp.
#include "rangeline/frame.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "core/image/pixel_format.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

FrameLayout FrameLayout::packed(PixelFormat format, Size size, std::size_t stride_bytes) {
  check_size(size);
  FrameLayout layout{.format = format, .size = size};
  const bool half_stride = format == PixelFormat::yuv420 || format == PixelFormat::yuv422;
  std::size_t offset = 0;
  for (std::size_t plane = 0; plane < plane_count(format); ++plane) {
    const PlaneExtent extent = plane_extent(format, size, plane);
    const std::size_t wanted = plane > 0 && half_stride ? stride_bytes / 2 : stride_bytes;
    const std::size_t stride =
        plane == 0 && wanted > 0 ? wanted : std::max(wanted, extent.row_bytes);
    layout.planes.at(plane) = {offset, stride};
    offset += stride * extent.rows;
  }
  return layout;
}

std::size_t FrameLayout::size_bytes() const {
  std::size_t end = 0;
  for (std::size_t plane = 0; plane < plane_count(format); ++plane) {
    const PlaneExtent extent = plane_extent(format, size, plane);
    const auto [offset, stride] = planes.at(plane);
    end = std::max(end, offset + stride * (extent.rows - 1) + extent.row_bytes);
  }
  return end;
}

Frame::Frame(const FrameLayout& layout, std::span<const std::uint8_t> bytes,
             std::shared_ptr<const void> owner)
    : layout_(layout), owner_(std::move(owner)) {
  // The kernels address a frame's bytes with 32-bit integers.
  constexpr auto max_bytes = static_cast<std::size_t>(std::numeric_limits<std::int32_t>::max());
  check_size(layout.size);
  const auto layout_error = [&](const std::string& cause) {
    return Error("a " + to_text(layout) + " frame " + cause);
  };
  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    const std::size_t row_bytes = plane_extent(layout.format, layout.size, plane).row_bytes;
    const auto [offset, stride] = layout.planes.at(plane);
    if (stride < row_bytes)
      throw layout_error("needs a stride of " + std::to_string(row_bytes) + " bytes, not " +
                         std::to_string(stride));
    if (std::max(offset, stride) > max_bytes) throw layout_error("must lie within 2 GB");
  }
  if (layout.grey16_bits < 8 || layout.grey16_bits > 16) {
    throw layout_error("must use 8 to 16 bits, not " + std::to_string(layout.grey16_bits));
  }
  if (layout.mosaic != Mosaic::none &&
      (!is_grey(layout.format) || std::min(layout.size.width, layout.size.height) < 2)) {
    throw layout_error("cannot be a Bayer mosaic");
  }
  const std::size_t needed = layout.size_bytes();
  if (needed > max_bytes) throw layout_error("must lie within 2 GB");
  if (bytes.size() < needed)
    throw layout_error("needs " + std::to_string(needed) + " bytes, but has " +
                       std::to_string(bytes.size()));
  bytes_ = bytes.first(needed);
}

}  // namespace rangeline
