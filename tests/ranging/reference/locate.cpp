#include <algorithm>
#include <cmath>

#include "tests/ranging/reference/lines.hpp"

namespace rangeline::reference {
namespace {

using namespace kernel;

std::optional<Crossing> measure_line(const Params& p, const Frame& frame, int line, double expected,
                                     const Seed& seed) {
  const int reach = std::min(static_cast<int>(1.2 * seed.width + 3), +MOST_REACH);
  const int middle = std::clamp(nearest(expected), 0, p.steps - 1);
  const auto pixel = [&](int i) { return decode(p, frame, line, middle + i); };
  const auto shape = [&](int i) { return shape_of(p, seed.whiteness, pixel(i)); };
  const double before = (shape(-reach) + shape(1 - reach)) / 2;
  const double slope = ((shape(reach) + shape(reach - 1)) / 2 - before) / (2 * reach - 1);
  const auto relief = [&](int i) { return shape(i) - before - slope * (i + reach - 0.5); };

  const int leeway = std::min(static_cast<int>(seed.width / 2 + 1), reach - 1);
  const auto smoothed = [&](int i) { return (relief(i - 1) + 2 * relief(i) + relief(i + 1)) / 4; };
  int top = -leeway;
  for (int i = -leeway; i <= leeway; ++i) top = smoothed(i) > smoothed(top) ? i : top;
  const double level = std::max(relief(top), smoothed(top)) / 2;
  if (smoothed(top) <= 0 || relief(top) <= level) return std::nullopt;
  const auto edge = [&](int direction) -> double {
    for (int i = top; std::abs(i) < reach; i += direction) {
      if (relief(i + direction) <= level)
        return i + direction * (relief(i) - level) / (relief(i) - relief(i + direction));
    }
    return direction * reach;
  };
  if (edge(-1) <= -reach || edge(1) >= reach) return std::nullopt;
  const double width = edge(1) - edge(-1);
  const double guess = (edge(-1) + edge(1)) / 2;
  const double radius = 1.3 * std::max(width, std::min(double{seed.width}, 3.0));
  double pull = 0;
  double stiffness = 0;
  for (int i = -reach; i <= reach; ++i) {
    const double x = (i - guess) / radius;
    const double bell = std::max(1 - x * x, 0.0);
    pull += relief(i) * x * bell * bell;
    stiffness += relief(i) * bell * (1 - 5 * x * x);
  }

  const Rgb added = clamped(pixel(top)) - 0.5 * (clamped(pixel(-reach)) + clamped(pixel(reach)));
  const double laser = laser_of(p, added);
  const double other = other_of(p, added);
  const double level_seen = laser_of(p, clamped(pixel(top)));
  const bool clipped = level_seen >= +CLIPPED_LEVEL;
  const bool pale = level_seen < +GLARE_LEVEL && laser < least_laser_share * other - seed.noise;
  const bool tinted = laser - other > least_tint_share * seed.tint - seed.noise &&
                      other > -laser / 4 - 1.5 * seed.noise;
  if (!(p.gate.mono != 0 || clipped || (!pale && (seed.clipped != 0 || tinted))) ||
      relief(top) <= least_height_share * seed.height)
    return std::nullopt;
  const double skew = stiffness > 0 ? std::clamp(radius * pull / stiffness, -1.0, 1.0) : 0;
  const double clarity = relief(top) / seed.noise;
  return Crossing{
      middle + guess + skew,
      {.height = static_cast<float>(std::max(laser, shape_of(p, seed.whiteness, added))),
       .width = static_cast<float>(width),
       .sigma =
           static_cast<float>(std::sqrt(width) * std::hypot(0.5 / std::max(clarity, 1.0), 0.04)),
       .skew = static_cast<float>(skew),
       .clarity = static_cast<float>(clarity),
       .clipped = clipped}};
}

}  // namespace

std::vector<Crossing> locate(const Params& p, const Frame& frame, std::span<const Seed> seeds,
                             std::span<const Chain> chains, int line) {
  std::vector<Crossing> found;
  for (const int offset : {0, 1, -1}) {
    const int strip = line / STRIP_LINES + offset;
    for (int i = std::max(strip, 0) * STRIP_SEEDS; i < std::min(strip + 1, p.strips) * STRIP_SEEDS;
         ++i) {
      const auto known = [&](double step) {
        return std::ranges::any_of(found, [&](const Crossing& c) {
          return std::abs(c.step - step) < 1.5 + seeds[i].width / 4;
        });
      };
      const double expected =
          seeds[i].step + chains[i].slope * (line - (strip * STRIP_LINES + 3.5));
      if (chains[i].score <= 0 || known(expected)) continue;
      Seed seed = seeds[i];
      seed.height *= offset == 0 ? 1 : lent_seed_demand;
      seed.tint *= offset == 0 ? 1 : lent_seed_demand;
      auto crossing = measure_line(p, frame, line, expected, seed);
      if (!crossing || known(crossing->step)) continue;
      crossing->hit.score =
          std::sqrt(chains[i].score) * crossing->hit.height * (offset == 0 ? 1 : 0.8F);
      found.push_back(*crossing);
      std::ranges::stable_sort(found, std::greater(),
                               [](const Crossing& c) { return c.hit.score; });
      if (found.size() > LINE_HITS) found.pop_back();
    }
  }
  return found;
}

}  // namespace rangeline::reference
