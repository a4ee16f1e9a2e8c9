#include <algorithm>
#include <cmath>

#include "tests/engine/reference/lines.hpp"
#include "tests/engine/reference/pixels.hpp"

namespace rangeline::reference {

std::vector<std::array<int, 2>> trace(const Segment& s) {
  const int steps = std::max(std::abs(s.x1 - s.x0), std::abs(s.y1 - s.y0));
  // Take the pixel nearest to the true line, and round a tie towards the segment's end.
  const auto along = [&](int from, int to, int i) {
    return steps == 0 ? from
                      : from + (to < from ? -1 : 1) *
                                   ((2 * i * std::abs(to - from) + steps) / (2 * steps));
  };
  std::vector<std::array<int, 2>> pixels;
  for (int i = 0; i <= steps; ++i) pixels.push_back({along(s.x0, s.x1, i), along(s.y0, s.y1, i)});
  return pixels;
}

std::optional<std::array<double, 2>> classic(const kernel::Params& p, const Frame& frame,
                                             const Segment& segment) {
  const auto pixels = trace(segment);
  // The lightness of each pixel that passes the gate, and −1 for the others.
  std::vector<double> passing;
  for (const auto [x, y] : pixels) {
    const bool inside = x >= p.roi.x0 && x <= p.roi.x1 && y >= p.roi.y0 && y <= p.roi.y1;
    const Hls colour = inside ? hls_of(clamped(decode(frame, x, y)), min_pixel_chroma) : Hls{};
    passing.push_back(
        inside && gate_verdict(p.gate, colour) == kernel::VERDICT_CHOSEN ? colour.lightness : -1);
  }
  const auto lightest = std::ranges::max_element(passing);
  if (*lightest < 0) return std::nullopt;
  auto first = static_cast<std::size_t>(lightest - passing.begin());
  std::size_t last = first;
  while (first > 0 && passing[first - 1] >= 0) --first;
  while (last + 1 < passing.size() && passing[last + 1] >= 0) ++last;
  return std::array{(pixels[first][0] + pixels[last][0]) / 2.0,
                    (pixels[first][1] + pixels[last][1]) / 2.0};
}

}  // namespace rangeline::reference
