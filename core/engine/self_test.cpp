#include "core/engine/self_test.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/engine/plan.hpp"
#include "core/engine/shot_queue.hpp"

namespace rangeline::self_test {
namespace {

constexpr int side_px = 128;
constexpr int sample_stride = 8;

/// The scene is drawn with integer arithmetic, so that it is the same on every processor.
using Levels = std::array<int, 3>;  // Red, green and blue.
/// Positions are in sixteenths of a pixel.
constexpr int subpixels = 16;

/// The stripe slopes, and jumps onto a nearer surface half way. Case::columns also has a thin pole.
int stripe_row_subpixels(Case chosen, int column) {
  if (chosen == Case::columns && column >= 58 && column < 62) return 100 * subpixels;
  return 40 * subpixels + 3 * column + (column >= 64 ? 22 * subpixels : 0);
}

/// A bell curve that is 256 at its middle and falls to 0 at a distance of `reach`.
int bell(int distance_squared, int reach) {
  const int inside = std::max(256 - 256 * distance_squared / (reach * reach), 0);
  return inside * inside / 256;
}

/// The stripe's brightness, where 256 is the laser's colour at full strength. The stripe has a gap,
/// and is bright enough to clip towards the right.
int stripe_light(Case chosen, int x, int y) {
  if (x >= 32 && x < 48) return 0;
  const int away = y * subpixels - stripe_row_subpixels(chosen, x);
  return (x >= 96 ? 3 : 1) * bell(away * away, 3 * subpixels);
}

/// The spot's brightness, on the same scale. The spot is centred on (70.3, 50.6).
int pointer_light(int x, int y) {
  const int across = x * subpixels - 1125;
  const int down = y * subpixels - 810;
  return 2 * bell(across * across + down * down, 5 * subpixels);
}

/// A chequered wall with a white line across it, which must not be taken for the stripe.
Levels wall(int x, int y) {
  const int level = y == 20 || y == 21 ? 200 : (x / 24 + y / 28) % 2 == 0 ? 50 : 70;
  return {level, level, level};
}

/// Draws the wall, the laser and a little noise. For Case::rows the scene is transposed.
Frame draw(Case chosen, bool laser_on) {
  const bool is_mosaic = chosen == Case::mosaic;
  const bool is_pointer = chosen == Case::pointer || chosen == Case::classic_pointer;
  FrameLayout layout =
      FrameLayout::packed(is_mosaic ? PixelFormat::grey8 : PixelFormat::rgb, {side_px, side_px});
  if (is_mosaic) layout.mosaic = Mosaic::rggb;
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>();
  std::minstd_rand noise(laser_on ? 1 : 2);  // The standard fixes its sequence.
  constexpr Levels laser{170, 14, 20};
  for (int pixel = 0; pixel < side_px * side_px; ++pixel) {
    int x = pixel % side_px;
    int y = pixel / side_px;
    if (chosen == Case::rows) std::swap(x, y);
    const int light = !laser_on ? 0 : is_pointer ? pointer_light(x, y) : stripe_light(chosen, x, y);
    for (int channel = 0; channel < 3; ++channel) {
      // An RGGB mosaic keeps one channel of each pixel.
      if (is_mosaic && channel != x % 2 + y % 2) continue;
      const int level =
          wall(x, y).at(channel) + light * laser.at(channel) / 256 + static_cast<int>(noise() % 5);
      bytes->push_back(static_cast<std::uint8_t>(std::min(level, 255)));
    }
  }
  return {layout, *bytes, bytes};
}

Rig rig_for(Case chosen) {
  Rig rig{.lens = Lens{120, 120, 63, 64, DistortionModel::plumb_bob, {-0.1, 0.03, 0.001, -0.001}},
          .laser_plane = LaserPlane{{0, 0.8, 0.6}, 0.2}};
  Settings& settings = rig.settings;
  settings.lines.kind = chosen == Case::rows ? ScanLines::Kind::rows : ScanLines::Kind::columns;
  if (chosen == Case::rows) rig.laser_plane->normal = {0.8, 0, 0.6};
  if (chosen == Case::fan)
    settings.lines = {ScanLines::Kind::fan, 64, 50, Segment{64, 0, 64, side_px - 1}};
  if (chosen == Case::classic || chosen == Case::classic_pointer) {
    settings.detector = Detector::classic;
    settings.classic_gate.saturation.min = 0.5;
  }
  if (chosen == Case::pointer || chosen == Case::classic_pointer) settings.shape = Shape::dot;
  return rig;
}

}  // namespace

double stripe_row_px(Case chosen, int column) {
  return stripe_row_subpixels(chosen, column) / double{subpixels};
}

std::vector<Sample> compute(const Device& device, Case chosen) {
  const Rig rig = rig_for(chosen);
  Shot shot(draw(chosen, true));
  if (chosen == Case::dark_frame) shot.dark = draw(chosen, false);
  const FrameLayout& layout = shot.lit.layout();
  ShotQueue shot_queue(device);
  shot_queue.start(shot, std::make_shared<const Plan>(
                             make_plan(rig, rig.settings.lines, layout,
                                       shot.dark ? std::optional(layout) : std::nullopt)));
  const std::vector<Point> points = shot_queue.finish().points;
  const auto or_zero = [](float value) { return std::isnan(value) ? 0 : value; };
  std::vector<Sample> samples;
  // The samples avoid the lines where the stripe jumps or ends, since rounding could change a
  // status there.
  for (std::size_t i = points.size() > 1 ? sample_stride / 2 : 0; i < points.size();
       i += sample_stride) {
    const Point& point = points[i];
    samples.push_back({chosen, static_cast<int>(point.status), or_zero(point.u_px),
                       or_zero(point.v_px), or_zero(point.width_px), or_zero(point.sigma_px),
                       or_zero(point.range_m)});
  }
  return samples;
}

std::span<const Sample> stored_samples() {
  static const std::vector<Sample> samples{
#include "core/engine/self_test_samples.inc"
  };
  return samples;
}

bool agrees(std::span<const Sample> computed, Case chosen) {
  const auto matches = [](const Sample& a, const Sample& stored) {
    constexpr float tolerance_px = 0.02F;
    const auto within_share = [](float value, float expected, float share) {
      return std::abs(value - expected) <= share * expected;
    };
    return a.status == stored.status && std::abs(a.u_px - stored.u_px) <= tolerance_px &&
           std::abs(a.v_px - stored.v_px) <= tolerance_px &&
           within_share(a.width_px, stored.width_px, 0.03F) &&
           within_share(a.sigma_px, stored.sigma_px, 0.1F) &&
           within_share(a.range_m, stored.range_m, 0.001F);
  };
  return std::ranges::equal(
      computed, std::ranges::equal_range(stored_samples(), chosen, {}, &Sample::of_case), matches);
}

}  // namespace rangeline::self_test
