#include <algorithm>
#include <cmath>

#include "tests/ranging/reference/strips.hpp"

namespace rangeline::reference {
namespace {

using kernel::BAND_STEPS;

struct Signals {
  int light = 0;
  int tint = 0;
};

/// The sum of two neighbouring samples of 2^scale steps each, the first from `step`.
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

Rgb Profile::mean(double centre, double reach) const {
  const int first = nearest(centre - reach + 0.01);
  const int last = std::max(first, nearest(centre + reach - 0.01));
  Rgb sum;
  for (int step = first; step <= last; ++step) sum = sum + at(step);
  return 1.0 / (last - first + 1) * sum;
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

std::vector<BandPeak> search(const kernel::Params& p, const Profile& profile) {
  constexpr std::array preference{16, 10, 6, 4};
  std::vector<BandPeak> peaks(p.bands);
  for (int scale = 0; scale < kernel::SCALES; ++scale) {
    const int size = 1 << scale;
    for (int offset = 0; offset < p.bands * BAND_STEPS; offset += size) {
      const int step = p.first_step + offset;
      const Signals before = pair_at(p, profile, scale, step - 3 * size);
      const Signals middle = pair_at(p, profile, scale, step);
      const Signals after = pair_at(p, profile, scale, step + 3 * size);
      const int above = middle.light - std::max(before.light, after.light);
      const int brighter = (2 * middle.light - before.light - after.light + 2 * above) >> 3;
      const int tinted = middle.tint - std::max(before.tint, after.tint);
      const int clipped = 2 * (middle.light - 2 * kernel::CELL_SCALE * (GLARE_LEVEL - 24));
      const int response =
          p.gate.mono != 0 ? above >> 1 : std::min(brighter, std::max(tinted, clipped));
      const int preferred = std::max(response, 0) * preference.at(scale) / 16;
      BandPeak& peak = peaks[offset / BAND_STEPS];
      if (preferred >= peak.response) peak = {preferred, scale, step + size - 0.5, peak.roughness};
      if (scale == 0) peak.roughness += std::abs(2 * middle.tint - before.tint - after.tint) / 8;
    }
  }
  return peaks;
}

}  // namespace rangeline::reference
