#include "core/scan/surface_colour.hpp"

#include <algorithm>
#include <cmath>

#include "core/image/pixel_format.hpp"

namespace rangeline {

SurfaceColours::SurfaceColours(const Shot& shot)
    : pixels_(shot.dark ? *shot.dark : shot.lit),
      size_(shot.lit.size()),
      mosaic_((shot.dark ? *shot.dark : shot.lit).layout().mosaic),
      is_dark_(shot.dark.has_value()) {}

Eigen::Array3f SurfaceColours::pixel(int x, int y) const {
  x = std::clamp(x, 0, size_.width - 1);
  y = std::clamp(y, 0, size_.height - 1);
  if (mosaic_ == Mosaic::none || size_.width < 2 || size_.height < 2) return pixels_.rgb(x, y);
  // Any block of 2x2 pixels of a Bayer mosaic has a red one, a blue one opposite, and two greens.
  const int left = std::min(x, size_.width - 2);
  const int top = std::min(y, size_.height - 2);
  const int red_x = (red_corner(mosaic_) ^ left) & 1;
  const int red_y = (red_corner(mosaic_) >> 1 ^ top) & 1;
  const auto level = [&](int right, int down) { return pixels_.rgb(left + right, top + down)[0]; };
  return {level(red_x, red_y), (level(1 - red_x, red_y) + level(red_x, 1 - red_y)) / 2,
          level(1 - red_x, 1 - red_y)};
}

std::array<std::uint8_t, 3> SurfaceColours::at(const Point& point, const Segment& line) const {
  const Eigen::Vector2f along =
      Eigen::Vector2i(line.x1 - line.x0, line.y1 - line.y0).cast<float>().normalized();
  // Two widths of the stripe and a margin are clear of the laser's glow.
  const float away_px = is_dark_ ? 0 : 3 + 2 * std::fmax(point.width_px, 1.0F);
  Eigen::Array3f sum = Eigen::Array3f::Zero();
  for (const float offset_px : {-away_px, away_px}) {
    const auto x = static_cast<int>(std::lround(point.u_px + offset_px * along.x()));
    const auto y = static_cast<int>(std::lround(point.v_px + offset_px * along.y()));
    sum += pixel(x, y);
  }
  const auto rgb = (sum / 2).round().cast<std::uint8_t>().eval();
  return {rgb[0], rgb[1], rgb[2]};
}

}  // namespace rangeline
