#include "tests/engine/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/engine/kernel_params.hpp"

namespace rangeline::testing {
namespace {

/// A Gaussian of height 1 whose full width at half maximum is `width`. It is 0 for a NaN distance.
double gaussian(double distance, double width) {
  return std::isnan(distance) ? 0 : std::exp2(-4 * distance * distance / (width * width));
}

/// Converts a colour to the three samples of a format, in the order of sample_channel().
std::array<double, 3> samples_of(const FrameLayout& layout, Rgb c) {
  const bool bt601 = layout.yuv_matrix == YuvMatrix::bt601;
  const double kr = bt601 ? 0.299 : 0.2126;
  const double kb = bt601 ? 0.114 : 0.0722;
  const double y = kr * c.r + (1 - kr - kb) * c.g + kb * c.b;
  const bool limited = layout.yuv_range == YuvRange::limited;
  const double chroma = limited ? 112.0 / 255 : 0.5;
  const double level_16_bit = std::floor(std::ldexp(c.r, layout.grey16_bits - 8));
  switch (layout.format) {
    case PixelFormat::bgr:
    case PixelFormat::rgb: return {c.r, c.g, c.b};
    case PixelFormat::grey8: return {c.r, c.r, c.r};
    case PixelFormat::grey16:
      return {std::fmod(level_16_bit, 256), std::floor(level_16_bit / 256),
              std::fmod(level_16_bit, 256)};
    default:
      return {limited ? 16 + y * 219 / 255 : y, 128 + chroma * (c.b - y) / (1 - kb),
              128 + chroma * (c.r - y) / (1 - kr)};
  }
}

}  // namespace

Canvas::Canvas(Size size, Rgb colour)
    : size_(size), pixels_(static_cast<std::size_t>(size.width) * size.height, colour) {}

Canvas& Canvas::add(Rgb light, const std::function<double(int, int)>& amount) {
  Rgb* pixel = pixels_.data();
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x, ++pixel) *pixel = *pixel + amount(x, y) * light;
  }
  return *this;
}

Canvas& Canvas::stripe(const std::function<double(int)>& row, double width_px, Rgb light) {
  return add(light, [&](int x, int y) { return gaussian(y - row(x), width_px); });
}

Canvas& Canvas::stripe(double row, double width_px, Rgb light) {
  return stripe([&](int) { return row; }, width_px, light);
}

Canvas& Canvas::spot(double x, double y, double width_px, Rgb light) {
  return add(light, [&](int column, int row) {
    return gaussian(std::hypot(column - x, row - y), width_px);
  });
}

Canvas& Canvas::noise(double sigma, unsigned seed) {
  std::minstd_rand random(seed);
  // The noise is uniform rather than normal: that is quicker, and the same in every standard
  // library.
  const auto draw = [&] {
    return sigma * std::numbers::sqrt3 * (static_cast<double>(random() % 2001) / 1000 - 1);
  };
  for (Rgb& pixel : pixels_) pixel = pixel + Rgb{draw(), draw(), draw()};
  return *this;
}

Canvas Canvas::transposed() const {
  Canvas result({size_.height, size_.width});
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x)
      result.pixels_[x * size_.height + y] = pixels_[y * size_.width + x];
  }
  return result;
}

Frame Canvas::frame(const FrameLayout& layout) const {
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(layout.size_bytes(), 0xa5);
  // For a mosaic, kernel_pixels() would describe the planes that the device makes of it.
  FrameLayout stored = layout;
  stored.mosaic = Mosaic::none;
  const kernel::PixelLayout pixels = kernel_pixels(stored);
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x) {
      const auto samples = samples_of(layout, reference::clamped(pixels_[y * size_.width + x]));
      for (std::size_t i = 0; i < 3; ++i) {
        const kernel::Channel& c = pixels.channel[i];
        std::uint8_t& byte =
            (*bytes)[c.offset + (y >> c.y_shift) * c.stride + (x >> c.x_shift) * c.pitch];
        // A chroma sample that several pixels share is their running mean.
        const int earlier = (x & c.x_shift) + (y & c.y_shift) * 2;
        byte = static_cast<std::uint8_t>(
            std::min(std::lround((earlier * byte + samples.at(i)) / (earlier + 1)), 255L));
      }
    }
  }
  return {layout, *bytes, bytes};
}

Frame Canvas::frame(PixelFormat format) const { return frame(FrameLayout::packed(format, size_)); }

int count_status(const Scan& scan, Status status) {
  return static_cast<int>(std::ranges::count(scan.points, status, &Point::status));
}

bool same_bits(const Scan& a, const Scan& b) {
  return std::ranges::equal(std::as_bytes(std::span(a.points)), std::as_bytes(std::span(b.points)));
}

}  // namespace rangeline::testing
