#include <algorithm>
#include <cmath>
#include <tuple>

#include "tests/ranging/reference/strips.hpp"

namespace rangeline::reference {
namespace {

using namespace kernel;

struct Ridge {
  double step = 0;
  double width = 0;
  double height = 0;
  double whiteness = 0;
  bool clipped = false;
};

Ridge measure_ridge(const Params& p, const Profile& profile, const BandPeak& peak) {
  const auto glares = [&](int step) { return laser_of(p, profile.at(step)) >= +GLARE_LEVEL; };
  int first = nearest(peak.step - 0.5);
  int last = first + 1;
  int size = 1 << peak.scale;
  Ridge ridge{
      .height = 0.01,
      .whiteness = p.pixels.channel[1].x_shift != 0 ? subsampled_whiteness : plain_whiteness,
      .clipped = glares(first) || glares(last)};
  while (ridge.clipped && last - first < MOST_REACH && glares(first - 1)) --first;
  while (ridge.clipped && last - first < MOST_REACH && glares(last + 1)) ++last;
  const double centre = (first + last) / 2.0;
  size = std::max(size, (last - first + 2) / 3);
  if (ridge.clipped) {
    const double core = other_of(p, profile.mean(centre, size >> 1));
    ridge.whiteness = std::lerp(ridge.whiteness, double{clipped_whiteness}, ramp(core, 120, 240));
  }
  const double before = shape_of(p, ridge.whiteness, profile.mean(centre - 3 * size, size));
  const double after = shape_of(p, ridge.whiteness, profile.mean(centre + 3 * size, size));
  const auto relief = [&](int step) {
    return shape_of(p, ridge.whiteness, profile.at(step)) -
           std::lerp(before, after, ramp(step, centre - 3 * size, centre + 3 * size));
  };
  int top = nearest(centre);
  for (int n = 0; n < 2 * size + 2; ++n) {
    const int step = nearest(centre - size - 0.5) + n;
    if (relief(step) > ridge.height) std::tie(top, ridge.height) = std::pair(step, relief(step));
  }
  const auto half_width = [&](int direction) -> double {
    for (int away = 1; away <= MOST_REACH / 2; ++away) {
      const double inner = away == 1 ? ridge.height : relief(top + direction * (away - 1));
      const double outer = relief(top + direction * away);
      if (outer <= ridge.height / 2) return away - (ridge.height / 2 - outer) / (inner - outer);
    }
    return +MOST_REACH / 2.0;
  };
  ridge.width = half_width(-1) + half_width(1);
  ridge.step = top + (half_width(1) - half_width(-1)) / 2;
  return ridge;
}

/// The added light and its tint.
std::pair<Rgb, double> added_light(const Params& p, const Profile& profile, const Ridge& ridge,
                                   double rise) {
  const auto tint_of = [&](Rgb c) { return laser_of(p, c) - 1.125 * other_of(p, c); };
  const double flank = std::max(1.0, ridge.width / 4);
  const auto against_flanks = [&](Rgb lit, double away) {
    const Rgb before = profile.mean(ridge.step - away, flank + 0.5);
    const Rgb after = profile.mean(ridge.step + away, flank + 0.5);
    const Rgb added = lit - 0.5 * (before + after);
    const Rgb unlike = before - after;
    const double doubt =
        std::abs(tint_of(unlike)) / 4 +
        0.1 * std::max({std::abs(unlike.r), std::abs(unlike.g), std::abs(unlike.b)});
    return std::pair(added, std::min(tint_of(added), laser_of(p, added)) - doubt);
  };
  auto best = against_flanks(profile.mean(ridge.step, std::max(2.0, 0.8 * ridge.width)),
                             std::max(5.0, ridge.width + 0.5 + flank));
  if (p.gate.mono != 0 || !(ridge.clipped || rise > glaring_rise)) return best;
  for (const auto& [away, reach] : {std::pair(ridge.width / 2, std::max(1.0, ridge.width / 8)),
                                    std::pair(ridge.width / 2 + flank + 1.35, flank)}) {
    const Rgb glow =
        0.5 * (profile.mean(ridge.step - away, reach) + profile.mean(ridge.step + away, reach));
    const auto beside = against_flanks(glow, 2 * ridge.width + 16);
    if (beside.second > best.second) best = beside;
  }
  return best;
}

Seed classify_peak(const Params& p, const Profile& profile, const BandPeak& peak,
                   double roughness) {
  const Ridge ridge = measure_ridge(p, profile, peak);
  const bool mono = p.gate.mono != 0;
  const double flank = std::max(1.0, ridge.width / 4);
  const auto shape = [&](double offset, double reach) {
    return shape_of(p, ridge.whiteness, profile.mean(ridge.step + offset, reach));
  };
  const double before = shape(-(ridge.width + 0.5 + flank), flank);
  const double after = shape(ridge.width + 0.5 + flank, flank);
  const double rise = shape(0, ridge.width / 2) - (before + after) / 2;
  const double lopsided = std::abs(before - after) / 2;
  const auto [added, colour_tint] = added_light(p, profile, ridge, rise);
  const Hls colour = hls_of(clamped(added), 0);

  const double tint = mono ? rise - lopsided : colour_tint;
  const double signal = std::min(2 * tint, tint + (mono ? 0 : rise_credit * rise));
  const double doubt = (mono ? mono_doubt_floor + mono_doubt_per_roughness * roughness
                             : doubt_floor + doubt_per_roughness * roughness) /
                       p.sensitivity;
  const double into = std::fmod(colour.hue_deg - p.gate.hue_start_deg + 360, 360);
  const double hue_fit = mono ? 1
                              : ramp(std::min(into, p.gate.hue_span_deg - into), 0,
                                     std::min(hue_margin_deg, p.gate.hue_span_deg / 4) + 0.01);
  const double shape_fit =
      ramp(rise - lopsided / 2, 0, std::max(tint, 1.0) * (1 - ridge.whiteness) / 2);

  const double lost = -other_of(p, added) - 2 * roughness - 1;
  int verdict = gate_verdict(p.gate, colour);
  if (signal < faintest_seed * (doubt + width_doubt(p, ridge.width)) || rise <= 0)
    verdict = VERDICT_TOO_FAINT;
  if (lost > paint_darkening * laser_of(p, added)) verdict = VERDICT_DARKENS;
  if (ridge.width < 0.75 * p.width_min_px || ridge.width > p.width_max_px + +STRIP_LINES)
    verdict = VERDICT_WRONG_WIDTH;
  double thing_doubt = 0;
  if (verdict == VERDICT_CHOSEN) {
    const double far = 2 * std::max(5.0, ridge.width + 0.5 + flank);
    const double beyond = std::max(shape(-far, 2 * flank), shape(far, 2 * flank));
    const double outlined = std::max(
        std::min(beyond - (before + after) / 2, rise - (mono ? 0 : tint / 2)) - shading_levels,
        0.0);
    const Rgb core = profile.mean(ridge.step, ridge.width / 2);
    const double darkened = std::max(-std::min({added.r, added.g, added.b}) - roughness, 0.0);
    const double pale = std::max(
        std::min(other_of(p, core) - laser_of(p, core) + least_lit_tint, other_of(p, added)), 0.0);
    thing_doubt = mono ? mono_doubt_per_outline * outlined
                       : doubt_per_outline * outlined + doubt_per_darkening * darkened +
                             doubt_per_paleness * pale + doubt_per_lopsidedness * lopsided;
  }
  const auto f = [](double value) { return static_cast<float>(value); };
  return {verdict,
          f(ridge.step),
          f(ridge.width),
          f(ridge.height),
          f(3 * roughness + 0.5),
          f(signal * hue_fit * shape_fit),
          f(doubt + thing_doubt / p.sensitivity),
          f(tint),
          f(ridge.whiteness),
          ridge.clipped,
          f(colour.hue_deg),
          f(colour.lightness),
          f(colour.saturation),
          lost > doubtful_darkening * laser_of(p, added)};
}

double roughness_near(const std::vector<BandPeak>& peaks, int band) {
  const auto bands = static_cast<int>(peaks.size());
  const int first = std::max(std::min(band - 2, bands - 5), 0);
  std::vector<int> near;
  for (int i = first; i < std::min(first + 5, bands); ++i) near.push_back(peaks[i].roughness);
  std::ranges::sort(near);
  return near[bands < 4 ? 0 : 1] * 2.0 / (BAND_STEPS * CELL_SCALE);
}

}  // namespace

double shape_of(const Params& p, double whiteness, Rgb colour) {
  return std::lerp(laser_of(p, colour), other_of(p, colour), whiteness);
}

double width_doubt(const Params& p, double width) {
  const double beyond = std::max(width - thin_px, 0.0);
  return doubt_per_px * beyond / (1 + beyond / doubt_levels_off_px) / p.sensitivity;
}

std::vector<Seed> classify(const Params& p, const Profile& profile,
                           const std::vector<BandPeak>& peaks, Stretch stretch) {
  const auto echoes = [&](int band, int beside) {
    if (beside < 0 || beside >= p.bands) return false;
    const BandPeak& own = peaks[band];
    const BandPeak& other = peaks[beside];
    return std::pair(other.response, band) > std::pair(own.response, beside) &&
           std::abs(other.step - own.step) <= (2 << std::max(own.scale, other.scale));
  };
  std::vector<int> bands;
  for (int band = 0; band < p.bands && stretch.first <= stretch.last; ++band) {
    const int start = p.first_step + band * BAND_STEPS;
    const bool searched = start <= stretch.last && start + BAND_STEPS >= stretch.first;
    if (searched && peaks[band].response >= double{faintest_peak} * +CELL_SCALE &&
        !echoes(band, band - 1) && !echoes(band, band + 1))
      bands.push_back(band);
  }
  std::ranges::sort(bands, std::greater(), [&](int band) {
    return std::tuple(peaks[band].response, peaks[band].scale, peaks[band].step - band * BAND_STEPS,
                      band);
  });
  std::vector<Seed> seeds(STRIP_SEEDS, Seed{VERDICT_NONE});
  for (std::size_t i = 0; i < std::min(bands.size(), seeds.size()); ++i) {
    const BandPeak& peak = peaks[bands[i]];
    const double roughness = roughness_near(peaks, bands[i]);
    if (peak.scale == 0 &&
        peak.response <= faintest_fine_peak * +CELL_SCALE * roughness / p.sensitivity)
      continue;
    const Seed seed = classify_peak(p, profile, peak, roughness);
    if (double{seed.step} >= stretch.first && double{seed.step} <= stretch.last) seeds[i] = seed;
  }
  return seeds;
}

}  // namespace rangeline::reference
