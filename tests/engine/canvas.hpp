#pragma once

#include <functional>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/scan.hpp"
#include "tests/engine/reference/pixels.hpp"

namespace rangeline::testing {

using reference::Rgb;

/// A picture on which tests draw stripes and spots, so that the true centres and widths are known.
/// Colours are in 8-bit levels, and are clipped only when frame() converts them.
class Canvas {
 public:
  /// The light that a red laser adds. On grey it looks pink, as it does to a camera.
  static constexpr Rgb red_light{110, 15, 15};

  explicit Canvas(Size size, Rgb colour = {90, 90, 90});

  /// Adds `light` times `amount(x, y)` to each pixel.
  Canvas& add(Rgb light, const std::function<double(int x, int y)>& amount);
  /// Adds a stripe with a Gaussian profile, centred on `row(x)` in each column. `width_px` is its
  /// full width at half maximum. Columns for which `row` returns NaN get no stripe.
  Canvas& stripe(const std::function<double(int x)>& row, double width_px = 4,
                 Rgb light = red_light);
  Canvas& stripe(double row, double width_px = 4, Rgb light = red_light);
  Canvas& spot(double x, double y, double width_px, Rgb light = red_light);
  /// Adds noise with a standard deviation of `sigma` levels to each channel.
  Canvas& noise(double sigma, unsigned seed = 1);
  [[nodiscard]] Canvas transposed() const;

  /// Converts the picture to a frame. The buffer has exactly the size needed and its padding is not
  /// zero, so that a kernel which reads beyond the pixels is noticed.
  [[nodiscard]] Frame frame(const FrameLayout& layout) const;
  [[nodiscard]] Frame frame(PixelFormat format = PixelFormat::bgr) const;

 private:
  Size size_;
  std::vector<Rgb> pixels_;
};

inline constexpr std::array all_formats{
    PixelFormat::bgr,    PixelFormat::rgb,   PixelFormat::grey8, PixelFormat::grey16,
    PixelFormat::yuyv,   PixelFormat::uyvy,  PixelFormat::nv12,  PixelFormat::yuv420,
    PixelFormat::yuv422, PixelFormat::yuv444};

int count_status(const Scan& scan, Status status);
/// Whether two scans have identical points, bit for bit.
bool same_bits(const Scan& a, const Scan& b);

}  // namespace rangeline::testing
