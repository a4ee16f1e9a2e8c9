#include <algorithm>
#include <cmath>

#include "core/engine/kernel_params.hpp"
#include "core/image/pixel_format.hpp"
#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

kernel::Channel kernel_channel(const FrameLayout& layout, std::size_t sample) {
  const auto [offset, stride, pitch, x_shift, y_shift] = sample_channel(layout, sample);
  return {offset, stride, pitch, x_shift, y_shift};
}

/// Returns the PACKING_* value by which the kernels select their fast path for reading a format.
int packing_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::bgr:
    case PixelFormat::rgb: return kernel::PACKING_TRIPLES;
    case PixelFormat::grey8: return kernel::PACKING_GREY8;
    case PixelFormat::grey16: return kernel::PACKING_GREY16;
    case PixelFormat::yuyv:
    case PixelFormat::uyvy: return kernel::PACKING_PAIRS;
    case PixelFormat::nv12: return kernel::PACKING_SEMIPLANAR;
    default: return kernel::PACKING_PLANAR;
  }
}

}  // namespace

FrameLayout demosaiced(const FrameLayout& layout) {
  // Rows are padded to a multiple of 16 pixels, which the demosaic kernel writes at once.
  return FrameLayout::packed(PixelFormat::yuv444, layout.size, (layout.size.width + 15) / 16 * 16);
}

std::size_t demosaiced_bytes(const FrameLayout& layout) {
  return 3 * demosaiced(layout).planes[0].stride_bytes * layout.size.height;
}

kernel::PixelLayout kernel_pixels(const FrameLayout& stored) {
  const bool is_mosaic = stored.mosaic != Mosaic::none;
  const FrameLayout layout = is_mosaic ? demosaiced(stored) : stored;
  kernel::PixelLayout pixels{
      layout.size.width,
      layout.size.height,
      static_cast<int>(is_mosaic ? demosaiced_bytes(stored) : layout.size_bytes()),
      packing_of(layout.format),
      plane_count(layout.format) == 1 ? static_cast<int>(layout.size_bytes()) - 4 : -1,
      {kernel_channel(layout, 0), kernel_channel(layout, 1), kernel_channel(layout, 2)}};
  const ColourMatrix matrix =
      rgb_from_samples(is_mosaic ? FrameLayout{.format = PixelFormat::rgb} : layout);
  // The kernels need the matrix twice: by rows in fixed point, and by columns in floating point.
  for (std::size_t row = 0; row < 3; ++row) {
    std::ranges::transform(matrix.at(row), pixels.to_rgb[row], [](double value) {
      return static_cast<int>(std::lround(std::ldexp(value, kernel::COLOUR_FRACTION_BITS)));
    });
    for (std::size_t column = 0; column < 4; ++column) {
      pixels.rgb_by_sample[column][row] = static_cast<float>(matrix.at(row).at(column));
    }
  }
  return pixels;
}

}  // namespace rangeline
