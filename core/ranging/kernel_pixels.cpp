#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/pixel_format.hpp"
#include "core/ranging/kernel_params.hpp"

namespace rangeline {
namespace {

using ColourMatrix = std::array<std::array<double, 4>, 3>;

ColourMatrix rgb_from_yuv(YuvMatrix matrix, YuvRange range) {
  const double kr = matrix == YuvMatrix::bt601 ? 0.299 : 0.2126;
  const double kb = matrix == YuvMatrix::bt601 ? 0.114 : 0.0722;
  const double kg = 1 - kr - kb;
  const bool limited = range == YuvRange::limited;
  const double y = limited ? 255.0 / 219 : 1;
  const double c = 2 * (limited ? 255.0 / 224 : 1);
  ColourMatrix rows{{{y, 0, c * (1 - kr), 0},
                     {y, -c * kb * (1 - kb) / kg, -c * kr * (1 - kr) / kg, 0},
                     {y, c * (1 - kb), 0, 0}}};
  for (auto& row : rows) row[3] = -(limited ? 16 : 0) * row[0] - 128 * (row[1] + row[2]);
  return rows;
}

ColourMatrix rgb_from_samples(const FrameLayout& layout) {
  if (is_yuv(layout.format)) return rgb_from_yuv(layout.yuv_matrix, layout.yuv_range);
  if (is_grey(layout.format)) {
    const bool two_bytes = layout.format == PixelFormat::grey16;
    const double low = two_bytes ? std::ldexp(1, 8 - layout.grey16_bits) : 1;
    const std::array<double, 4> grey{low, two_bytes ? 256 * low : 0, 0, 0};
    return {grey, grey, grey};
  }
  return {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

}  // namespace

kernel::Pixels kernel_pixels(const FrameLayout& layout) {
  using namespace kernel;
  Pixels pixels{.width = layout.size.width, .height = layout.size.height};
  const auto in = [&](std::size_t plane, int byte, int pitch, int x_shift = 0, int y_shift = 0) {
    const auto [offset, stride] = layout.planes.at(plane);
    return Channel{static_cast<int>(offset) + byte, static_cast<int>(stride), pitch, x_shift,
                   y_shift};
  };
  const auto stored_as = [&](int packing, const std::array<Channel, 3>& channels) {
    pixels.packing = packing;
    std::ranges::copy(channels, pixels.channel);
  };
  switch (layout.format) {
    case PixelFormat::bgr:
      stored_as(PACKING_TRIPLES, {in(0, 2, 3), in(0, 1, 3), in(0, 0, 3)});
      break;
    case PixelFormat::rgb:
      stored_as(PACKING_TRIPLES, {in(0, 0, 3), in(0, 1, 3), in(0, 2, 3)});
      break;
    case PixelFormat::grey8:
      stored_as(PACKING_GREY8, {in(0, 0, 1), in(0, 0, 1), in(0, 0, 1)});
      break;
    case PixelFormat::grey16:
      // The low and the high byte are two samples, which the colour matrix puts together.
      stored_as(PACKING_GREY16, {in(0, 0, 2), in(0, 1, 2), in(0, 0, 2)});

      break;
    case PixelFormat::yuyv:
      stored_as(PACKING_PAIRS, {in(0, 0, 2), in(0, 1, 4, 1), in(0, 3, 4, 1)});
      break;
    case PixelFormat::uyvy:
      stored_as(PACKING_PAIRS, {in(0, 1, 2), in(0, 0, 4, 1), in(0, 2, 4, 1)});
      break;
    case PixelFormat::nv12:
      stored_as(PACKING_SEMIPLANAR, {in(0, 0, 1), in(1, 0, 2, 1, 1), in(1, 1, 2, 1, 1)});
      break;
    case PixelFormat::yuv420:
      stored_as(PACKING_PLANAR, {in(0, 0, 1), in(1, 0, 1, 1, 1), in(2, 0, 1, 1, 1)});
      break;
    case PixelFormat::yuv422:
      stored_as(PACKING_PLANAR, {in(0, 0, 1), in(1, 0, 1, 1), in(2, 0, 1, 1)});
      break;
    case PixelFormat::yuv444:
      stored_as(PACKING_PLANAR, {in(0, 0, 1), in(1, 0, 1), in(2, 0, 1)});
      break;
  }
  const ColourMatrix matrix = rgb_from_samples(layout);
  for (std::size_t row = 0; row < 3; ++row) {
    std::ranges::transform(matrix.at(row), pixels.to_rgb[row], [](double value) {
      return static_cast<int>(std::lround(std::ldexp(value, COLOUR_FRACTION_BITS)));
    });
    for (std::size_t column = 0; column < 4; ++column) {
      pixels.rgb_by_sample[column][row] = static_cast<float>(matrix.at(row).at(column));
    }
  }
  return pixels;
}

}  // namespace rangeline
