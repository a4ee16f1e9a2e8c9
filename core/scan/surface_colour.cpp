#include "core/scan/surface_colour.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline {

SurfaceColours::SurfaceColours(const Shot& shot)
    : pixels_(shot.dark ? *shot.dark : shot.lit),
      size_(shot.lit.size()),
      is_dark_(shot.dark.has_value()) {}

std::array<std::uint8_t, 3> SurfaceColours::at(const Point& point, const Segment& line) const {
  const Eigen::Vector2f along =
      Eigen::Vector2i(line.x1 - line.x0, line.y1 - line.y0).cast<float>().normalized();
  // Two widths of the stripe and a margin are clear of the laser's glow.
  const float away_px = is_dark_ ? 0 : 3 + 2 * std::fmax(point.width_px, 1.0F);
  Eigen::Array3f sum = Eigen::Array3f::Zero();
  for (const float offset_px : {-away_px, away_px}) {
    const auto x = static_cast<int>(std::lround(point.u_px + offset_px * along.x()));
    const auto y = static_cast<int>(std::lround(point.v_px + offset_px * along.y()));
    sum += pixels_.rgb(std::clamp(x, 0, size_.width - 1), std::clamp(y, 0, size_.height - 1));
  }
  const auto rgb = (sum / 2).round().cast<std::uint8_t>().eval();
  return {rgb[0], rgb[1], rgb[2]};
}

}  // namespace rangeline
