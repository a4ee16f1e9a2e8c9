#include "core/sources/camera/formats.hpp"

#include <linux/videodev2.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace rangeline::v4l2 {

std::span<const Format> formats() {
  static constexpr std::array<Format, 13> table{{
      {"yuyv", V4L2_PIX_FMT_YUYV, PixelFormat::yuyv},
      {"uyvy", V4L2_PIX_FMT_UYVY, PixelFormat::uyvy},
      {"yuv422", V4L2_PIX_FMT_YUV422P, PixelFormat::yuv422},
      {"bgr", V4L2_PIX_FMT_BGR24, PixelFormat::bgr},
      {"rgb", V4L2_PIX_FMT_RGB24, PixelFormat::rgb},
      {"nv12", V4L2_PIX_FMT_NV12, PixelFormat::nv12},
      {"yuv420", V4L2_PIX_FMT_YUV420, PixelFormat::yuv420},
      {"mjpeg", V4L2_PIX_FMT_MJPEG, std::nullopt},
      {"jpeg", V4L2_PIX_FMT_JPEG, std::nullopt},
      {"grey", V4L2_PIX_FMT_GREY, PixelFormat::grey8},
      {"grey12", V4L2_PIX_FMT_Y12, PixelFormat::grey16, 12},
      {"grey10", V4L2_PIX_FMT_Y10, PixelFormat::grey16, 10},
      {"grey16", V4L2_PIX_FMT_Y16, PixelFormat::grey16, 16},
  }};
  return table;
}

const Format* find_format(std::uint32_t fourcc) {
  const auto found = std::ranges::find(formats(), fourcc, &Format::fourcc);
  return found == formats().end() ? nullptr : &*found;
}

const Format& parse_format(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) {
    std::string code;
    for (const int shift : {0, 8, 16, 24}) code += static_cast<char>(format.fourcc >> shift);
    if (to_lower(trim(code)) == to_lower(name)) return format;
    names.push_back(format.name);
  }
  return formats()[parse_choice(name, names)];
}

}  // namespace rangeline::v4l2
