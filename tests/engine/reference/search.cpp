#include <algorithm>
#include <cmath>

#include "tests/engine/reference/strips.hpp"

namespace rangeline::reference {
namespace {

using kernel::BAND_STEPS;

/// The two signals in which ridges are sought. `light` is mostly the laser's channel, and `tint` is
/// that channel's excess over the others.
struct Signals {
  int light = 0;
  int tint = 0;
};

/// Returns twice the mean of the signals over the 2^(scale + 1) steps that start at `step`.
Signals pair_at(const kernel::Params& p, const Profile& profile, int scale, int step) {
  if (scale > 0) {
    const Signals a = pair_at(p, profile, scale - 1, step);
    const Signals b = pair_at(p, profile, scale - 1, step + (1 << scale));
    return {(a.light + b.light) >> 1, (a.tint + b.tint) >> 1};
  }
  Signals sum;
  for (const int each : {step, step + 1}) {
    const auto laser = static_cast<int>(+kernel::CELL_SCALE * laser_of(p, profile.at(each)));
    const auto other = static_cast<int>(+kernel::CELL_SCALE * other_of(p, profile.at(each)));
    sum.light += laser + ((other - laser) >> 2);
    sum.tint += p.gate.mono != 0 ? laser : laser - other - (other >> WARMTH_SHIFT);
  }
  return sum;
}

}  // namespace

Rgb Profile::at(int step) const {
  return cells[std::clamp(step - first_step, 0, static_cast<int>(cells.size()) - 1)];
}

Profile condense(const kernel::Params& p, const Frame& frame, int strip) {
  Profile profile{p.first_step};
  for (int step = p.first_step; step < p.end_step; ++step) {
    Rgb sum;
    for (int i = 0; i < kernel::STRIP_LINES; ++i)
      sum = sum + decode(p, frame, strip * kernel::STRIP_LINES + i, step);
    profile.cells.push_back(clamped(1.0 / +kernel::STRIP_LINES * sum));
  }
  return profile;
}

std::vector<Band> search(const kernel::Params& p, const Profile& profile) {
  std::vector<Band> bands(p.bands);
  for (int scale = 0; scale < kernel::SCALES; ++scale) {
    const int size = 1 << scale;
    for (int offset = 0; offset < p.bands * BAND_STEPS; offset += size) {
      const int step = p.first_step + offset;
      const Signals before = pair_at(p, profile, scale, step - 3 * size);
      const Signals middle = pair_at(p, profile, scale, step);
      const Signals after = pair_at(p, profile, scale, step + 3 * size);
      // A ridge must be brighter than both flanks, and also tinted, clipped or very strong. On a
      // bright surface, tint alone is enough. The constants are those of kernels/search.cl.
      const int above = middle.light - std::max(before.light, after.light);
      const int brighter = (2 * middle.light - before.light - after.light + 2 * above) >> 3;
      const int tinted = middle.tint - std::max(before.tint, after.tint);
      const int clipped = 2 * (middle.light - 2 * kernel::CELL_SCALE * (GLARE_LEVEL - 24));
      const int white = above >> (p.dot != 0 ? 1 : 4);
      const int on_white = std::min(tinted >> 2, middle.light - 2 * kernel::CELL_SCALE * 150);
      const int response =
          std::max({std::min(brighter, std::max({tinted + white, brighter >> PALE_SHIFT, clipped})),
                    on_white, 0});
      Band& band = bands[offset / BAND_STEPS];
      int& best = band.responses.at(scale / 2);
      best = std::max(best, response - scale % 2 * (response / 4));
      if (scale == 0) band.roughness += std::abs(2 * middle.tint - before.tint - after.tint) / 8;
    }
  }
  return bands;
}

}  // namespace rangeline::reference
