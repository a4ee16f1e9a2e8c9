#include "core/image/pixel_format.hpp"

#include <algorithm>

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

}  // namespace rangeline
