#include "core/ranging/segments.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace rangeline {
namespace {

/// `count` lines, each in the middle of an equal share of the frame; at most one to a pixel.
std::vector<Segment> parallel_lines(int count, Size size, bool rows) {
  const int extent = rows ? size.height : size.width;
  count = count == 0 ? extent : std::min(count, extent);
  std::vector<Segment> segments;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto at = static_cast<int>((2 * i + 1) * extent / (2 * count));
    segments.push_back(rows ? Segment{0, at, size.width - 1, at}
                            : Segment{at, 0, at, size.height - 1});
  }
  return segments;
}

/// Lines at equal angles, which end level with the end of the axis or at the frame's border.
std::vector<Segment> fan_lines(const ScanLines& lines, Size size) {
  const Segment axis = fan_axis(lines, size);
  const double length = std::hypot(axis.x1 - axis.x0, axis.y1 - axis.y0);
  const double heading = std::atan2(axis.y1 - axis.y0, axis.x1 - axis.x0);
  const auto to_border = [](int from, double per_px, int extent) {
    const double room = (per_px > 0 ? extent - 1 - from : from) / std::abs(per_px);
    return room > 0 ? room : HUGE_VAL;
  };
  std::vector<Segment> segments;
  for (int i = 0; i < lines.count; ++i) {
    const double share = lines.count == 1 ? 0 : 0.5 - static_cast<double>(i) / (lines.count - 1);
    const double turn = share * lines.fan_deg * std::numbers::pi / 180;
    const double dx = std::cos(heading + turn);
    const double dy = std::sin(heading + turn);
    const double reach =
        std::min({length / std::cos(turn), to_border(axis.x0, dx, size.width),
                  to_border(axis.y0, dy, size.height), length + size.width + size.height});
    segments.push_back({axis.x0, axis.y0, axis.x0 + static_cast<int>(std::lround(reach * dx)),
                        axis.y0 + static_cast<int>(std::lround(reach * dy))});
  }
  return segments;
}

}  // namespace

Segment fan_axis(const ScanLines& lines, Size size) {
  return lines.fan_axis.value_or(Segment{size.width / 2, 0, size.width / 2, size.height / 2});
}

std::vector<Segment> segments_of(const ScanLines& lines, Size size) {
  switch (lines.kind) {
    case ScanLines::Kind::fan: return fan_lines(lines, size);
    case ScanLines::Kind::segments: return lines.segments;
    default: return parallel_lines(lines.count, size, lines.kind == ScanLines::Kind::rows);
  }
}

}  // namespace rangeline
