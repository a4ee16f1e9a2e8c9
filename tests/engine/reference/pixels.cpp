#include "tests/engine/reference/pixels.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline::reference {
namespace {

Rgb from_yuv(const FrameLayout& layout, double y, double u, double v) {
  const bool limited = layout.yuv_range == YuvRange::limited;
  y = limited ? (y - 16) * 255 / 219 : y;
  u = (u - 128) * (limited ? 255.0 / 224 : 1);
  v = (v - 128) * (limited ? 255.0 / 224 : 1);
  if (layout.yuv_matrix == YuvMatrix::bt601)
    return {y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u};
  return {y + 1.5748 * v, y - 0.187324 * u - 0.468124 * v, y + 1.8556 * u};
}

double mixed(const int* sixteenths, Rgb c) {
  return (sixteenths[0] * c.r + sixteenths[1] * c.g + sixteenths[2] * c.b) / 16;
}

}  // namespace

Rgb clamped(Rgb c) {
  return {std::clamp(c.r, 0.0, 255.0), std::clamp(c.g, 0.0, 255.0), std::clamp(c.b, 0.0, 255.0)};
}

double laser_of(const kernel::Params& p, Rgb colour) { return mixed(p.laser_weight, colour); }
double other_of(const kernel::Params& p, Rgb colour) { return mixed(p.other_weight, colour); }

Rgb decode(const Frame& frame, int x, int y) {
  const FrameLayout& layout = frame.layout();
  const auto at = [&](std::size_t plane, int byte, int row) -> double {
    return frame.bytes()[layout.planes[plane].offset_bytes +
                         row * layout.planes[plane].stride_bytes + byte];
  };
  const int pair = x / 2;
  switch (layout.format) {
    case PixelFormat::bgr: return {at(0, 3 * x + 2, y), at(0, 3 * x + 1, y), at(0, 3 * x, y)};
    case PixelFormat::rgb: return {at(0, 3 * x, y), at(0, 3 * x + 1, y), at(0, 3 * x + 2, y)};
    case PixelFormat::grey8: return at(0, x, y) * Rgb{1, 1, 1};
    case PixelFormat::grey16:
      return std::ldexp(at(0, 2 * x, y) + 256 * at(0, 2 * x + 1, y), 8 - layout.grey16_bits) *
             Rgb{1, 1, 1};
    case PixelFormat::yuyv:
      return from_yuv(layout, at(0, 2 * x, y), at(0, 4 * pair + 1, y), at(0, 4 * pair + 3, y));
    case PixelFormat::uyvy:
      return from_yuv(layout, at(0, 2 * x + 1, y), at(0, 4 * pair, y), at(0, 4 * pair + 2, y));
    case PixelFormat::nv12:
      return from_yuv(layout, at(0, x, y), at(1, 2 * pair, y / 2), at(1, 2 * pair + 1, y / 2));
    case PixelFormat::yuv420:
      return from_yuv(layout, at(0, x, y), at(1, pair, y / 2), at(2, pair, y / 2));
    case PixelFormat::yuv422: return from_yuv(layout, at(0, x, y), at(1, pair, y), at(2, pair, y));
    case PixelFormat::yuv444: return from_yuv(layout, at(0, x, y), at(1, x, y), at(2, x, y));
  }
  return {};
}

Rgb decode(const kernel::Params& p, const Frame& frame, int line, int step) {
  line = std::clamp(line, 0, p.lines - 1);
  step = std::clamp(step, 0, p.steps - 1);
  return p.by_rows != 0 ? decode(frame, step, line) : decode(frame, line, step);
}

Hls hls_of(Rgb c, double min_chroma) {
  const double highest = std::max({c.r, c.g, c.b});
  const double lowest = std::min({c.r, c.g, c.b});
  const double chroma = highest - lowest;
  const double lightness = (highest + lowest) / 510;
  if (chroma == 0) return {0, lightness, 0};
  const double sextant = highest == c.r   ? (c.g - c.b) / chroma
                         : highest == c.g ? 2 + (c.b - c.r) / chroma
                                          : 4 + (c.r - c.g) / chroma;
  const double saturation = std::min(chroma / 255 / (1 - std::abs(2 * lightness - 1)), 1.0);
  return {std::fmod(60 * sextant + 360, 360), lightness, chroma < min_chroma ? 0 : saturation};
}

int gate_verdict(const kernel::Gate& gate, const Hls& colour) {
  if (gate.mono == 0) {
    if (std::fmod(colour.hue_deg - gate.hue_start_deg + 360, 360) > gate.hue_span_deg)
      return kernel::VERDICT_WRONG_HUE;
    const auto saturation = static_cast<float>(colour.saturation);
    if (saturation < gate.saturation_min || saturation > gate.saturation_max)
      return kernel::VERDICT_WRONG_SATURATION;
  }
  const bool fits =
      colour.lightness >= gate.lightness_min && colour.lightness <= gate.lightness_max;
  return fits ? kernel::VERDICT_CHOSEN : kernel::VERDICT_WRONG_LIGHTNESS;
}

}  // namespace rangeline::reference
