#include "core/image/pixel_format.hpp"

#include <algorithm>
#include <limits>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

std::string_view name_of(PixelFormat format) {
  return pixel_format_names.at(static_cast<std::size_t>(format));
}

std::string to_text(const FrameLayout& layout) {
  return to_text(layout.size) + " " + std::string(name_of(layout.format));
}

bool is_grey(PixelFormat format) {
  return format == PixelFormat::grey8 || format == PixelFormat::grey16;
}

bool is_yuv(PixelFormat format) {
  return !is_grey(format) && format != PixelFormat::bgr && format != PixelFormat::rgb;
}

std::size_t plane_count(PixelFormat format) {
  switch (format) {
    case PixelFormat::nv12: return 2;
    case PixelFormat::yuv420:
    case PixelFormat::yuv422:
    case PixelFormat::yuv444: return 3;
    default: return 1;
  }
}

PlaneExtent plane_extent(PixelFormat format, Size size, std::size_t plane) {
  const auto width = static_cast<std::size_t>(size.width);
  const auto height = static_cast<std::size_t>(size.height);
  const std::size_t half_width = (width + 1) / 2;
  const std::size_t half_height = (height + 1) / 2;
  switch (format) {
    case PixelFormat::bgr:
    case PixelFormat::rgb: return {3 * width, height};
    case PixelFormat::grey16: return {2 * width, height};
    case PixelFormat::yuyv:
    case PixelFormat::uyvy: return {4 * half_width, height};
    case PixelFormat::nv12:
      return plane == 0 ? PlaneExtent{width, height} : PlaneExtent{2 * half_width, half_height};
    case PixelFormat::yuv420:
      return plane == 0 ? PlaneExtent{width, height} : PlaneExtent{half_width, half_height};
    case PixelFormat::yuv422: return {plane == 0 ? width : half_width, height};
    default: return {width, height};
  }
}

std::vector<ChannelBytes> channels_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::bgr: return {{0, 2, 3}, {0, 1, 3}, {0, 0, 3}};
    case PixelFormat::rgb: return {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}};
    case PixelFormat::yuyv: return {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}};
    case PixelFormat::uyvy: return {{0, 1, 2}, {0, 0, 4}, {0, 2, 4}};
    case PixelFormat::nv12: return {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}};
    case PixelFormat::grey8:
    case PixelFormat::grey16: return {{0, 0, 1}};
    default: return {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}};
  }
}

void check_size(Size size) {
  if (size.width < 1 || size.height < 1 || size.width > limits::side_px ||
      size.height > limits::side_px) {
    throw Error("a frame of " + to_text(size) + " is outside the limit of 1 to " +
                std::to_string(limits::side_px) + " pixels a side");
  }
}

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

FrameLayout without_padding(FrameLayout layout, std::optional<PixelFormat> format) {
  layout.format = format.value_or(layout.format);
  layout.planes = FrameLayout::packed(layout.format, layout.size).planes;
  return layout;
}

Frame pooled_frame(const FrameLayout& layout, const FramePool& pool,
                   std::span<const std::uint8_t> bytes) {
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  std::copy_n(bytes.begin(), std::min(bytes.size(), buffer.bytes.size()), buffer.bytes.begin());
  return {layout, buffer.bytes, buffer.owner};
}

Frame reinterpreted(const Frame& frame, const FrameLayout& layout) {
  if (layout == frame.layout()) return frame;
  Frame same(layout, frame.bytes(), std::make_shared<Frame>(frame));
  same.stamp = frame.stamp;
  return same;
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
  // The kernels index with 32 bits.
  constexpr auto most_bytes = static_cast<std::size_t>(std::numeric_limits<std::int32_t>::max());
  check_size(layout.size);
  const auto misfit = [&](const std::string& cause) {
    return Error("a " + to_text(layout) + " frame " + cause);
  };
  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    const std::size_t row_bytes = plane_extent(layout.format, layout.size, plane).row_bytes;
    const auto [offset, stride] = layout.planes.at(plane);
    if (stride < row_bytes)
      throw misfit("needs a stride of " + std::to_string(row_bytes) + " bytes, not " +
                   std::to_string(stride));
    if (std::max(offset, stride) > most_bytes) throw misfit("must lie within 2 GB");
  }
  if (layout.grey16_bits < 8 || layout.grey16_bits > 16) {
    throw misfit("must use 8 to 16 bits, not " + std::to_string(layout.grey16_bits));
  }
  if (layout.mosaic != Mosaic::none &&
      (!is_grey(layout.format) || std::min(layout.size.width, layout.size.height) < 2)) {
    throw misfit("cannot be a Bayer mosaic");
  }
  const std::size_t needed = layout.size_bytes();
  if (needed > most_bytes) throw misfit("must lie within 2 GB");
  if (bytes.size() < needed)
    throw misfit("needs " + std::to_string(needed) + " bytes, but has " +
                 std::to_string(bytes.size()));
  bytes_ = bytes.first(needed);
}

}  // namespace rangeline
