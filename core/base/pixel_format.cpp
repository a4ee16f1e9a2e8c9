#include "core/base/pixel_format.hpp"

#include <array>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

std::string_view name_of(PixelFormat format) {
  static constexpr std::array<std::string_view, 10> names{
      "bgr", "rgb", "grey", "grey16", "yuyv", "uyvy", "nv12", "yuv420", "yuv422", "yuv444"};
  return names.at(static_cast<std::size_t>(format));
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
    throw Error(concat("a frame of ", to_text(size), " is outside the limit of 1 to ",
                       limits::side_px, " pixels a side"));
  }
}

}  // namespace rangeline
