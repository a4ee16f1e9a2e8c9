#include <algorithm>
#include <array>
#include <cmath>

#include "tests/ranging/reference/strips.hpp"

namespace rangeline::reference {
namespace {

using namespace kernel;

double gentler(double a, double b) { return a * b <= 0 ? 0 : std::abs(a) < std::abs(b) ? a : b; }

double evidence_of(const Params& p, const Seed& seed, double slope) {
  const double seen = seed.width;
  const double width = std::sqrt(std::max(seen * seen - 0.8 * slope * slope, seen * seen / 6));
  const double strength =
      seed.signal * std::sqrt(seen / width) / (seed.doubt + width_doubt(p, width));
  return std::clamp((strength - 1) * std::min(full_evidence_px / width, 1.0), 0.0,
                    double{most_strip_evidence});
}

struct Link {
  Seed seed;
  double slope = 0;  ///< The steps per strip that led to it.
  int strip = 0;
};

/// The seeds that continue one in a direction.
std::vector<Link> trail(const Params& p, std::span<const Seed> seeds, int index, int direction) {
  std::vector<Link> links;
  Seed last = seeds[index];
  double slope = 0;
  for (int away = 1, gap = 1; away <= CHAIN_REACH && gap <= 2; ++away, ++gap) {
    const int strip = index / STRIP_SEEDS + direction * away;
    if (strip < 0 || strip >= p.strips) break;
    double least = links.empty() ? std::min(1.6 * last.width, 12.0) : 1.5 + last.width / 4;
    const Seed* match = nullptr;
    for (const Seed& seed : seeds.subspan(strip * STRIP_SEEDS, STRIP_SEEDS)) {
      const double miss = std::abs(seed.step - last.step - slope * gap);
      const bool alike = seed.width < 2 * last.width + 1 && last.width < 2 * seed.width + 1;
      if (seed.verdict != VERDICT_CHOSEN || !alike || miss >= least) continue;
      least = miss;
      match = &seed;
    }
    if (match == nullptr) continue;
    slope = double{match->step - last.step} / gap;
    last = *match;
    links.push_back({last, slope, strip});
    gap = 0;
  }
  return links;
}

bool ends_in_paint(const Params& p, std::span<const Profile> profiles, const Seed& seed,
                   const Link& end, int direction) {
  const double flank = std::max(1.0, seed.width / 4.0);
  const double apart = std::max(5.0, seed.width + 0.5 + flank);
  const double least = least_paint_share * seed.tint;
  return std::ranges::any_of(std::array{1, 2}, [&](int away) {
    const int strip = end.strip + direction * away;
    if (strip < 0 || strip >= std::ssize(profiles)) return false;
    const Profile& profile = profiles[strip];
    const double step = end.seed.step + end.slope * away;
    const Rgb added =
        profile.mean(step, std::max(2.0, 0.8 * seed.width)) -
        0.5 * (profile.mean(step - apart, flank + 0.5) + profile.mean(step + apart, flank + 0.5));
    const double gained = laser_of(p, added);
    const double lost = -other_of(p, added);
    return lost > gained && lost > least + seed.noise && gained + lost > 2 * least;
  });
}

}  // namespace

Chain link(const Params& p, std::span<const Profile> profiles, std::span<const Seed> seeds,
           int index) {
  const Seed& seed = seeds[index];
  if (seed.verdict != VERDICT_CHOSEN) return {.verdict = seed.verdict};
  double evidence = evidence_of(p, seed, 0);
  int strips = 1;
  std::optional<double> slope;
  for (const int direction : {-1, 1}) {
    const auto links = trail(p, seeds, index, direction);
    double side = 0;
    for (std::size_t i = 0; i < links.size(); ++i, ++strips) {
      if (side >= ample_evidence && seed.darkens == 0 &&
          (static_cast<double>(i) - 3) * +STRIP_LINES >= 3 * seed.width)
        break;
      side +=
          evidence_of(p, links[i].seed, i == 0 ? 0 : gentler(links[i].slope, links[i - 1].slope));
    }
    evidence += std::min(side, double{ample_evidence});
    if (!links.empty())
      slope = gentler(direction * links[0].slope, slope.value_or(direction * links[0].slope));
  }
  const auto is_paint_towards = [&](int direction) {
    const auto links = trail(p, seeds, index, direction);
    const Link itself{seed, direction * slope.value_or(0), index / STRIP_SEEDS};
    return ends_in_paint(p, profiles, seed, links.empty() ? itself : links.back(), direction);
  };
  int verdict = VERDICT_CHOSEN;
  if (seed.darkens != 0 && (is_paint_towards(-1) || is_paint_towards(1))) verdict = VERDICT_DARKENS;
  if (evidence < believed_evidence) verdict = VERDICT_UNSUPPORTED;
  return {verdict, static_cast<float>(verdict == VERDICT_CHOSEN ? evidence : 0),
          static_cast<float>(slope.value_or(0) / +STRIP_LINES), strips};
}

}  // namespace rangeline::reference
