#include <algorithm>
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

/// The seeds that continue one in a direction, each with the steps per strip that led to it.
std::vector<std::pair<Seed, double>> trail(const Params& p, std::span<const Seed> seeds, int index,
                                           int direction) {
  std::vector<std::pair<Seed, double>> links;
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
    links.emplace_back(last, slope);
    gap = 0;
  }
  return links;
}

}  // namespace

Chain link(const Params& p, std::span<const Seed> seeds, int index) {
  if (seeds[index].verdict != VERDICT_CHOSEN) return {};
  double evidence = evidence_of(p, seeds[index], 0);
  int strips = 1;
  std::optional<double> slope;
  for (const int direction : {-1, 1}) {
    const auto links = trail(p, seeds, index, direction);
    double side = 0;
    for (std::size_t i = 0; i < links.size(); ++i, ++strips) {
      if (side >= ample_evidence &&
          (static_cast<double>(i) - 3) * +STRIP_LINES >= 3 * seeds[index].width)
        break;
      side += evidence_of(p, links[i].first,
                          i == 0 ? 0 : gentler(links[i].second, links[i - 1].second));
    }
    evidence += std::min(side, double{ample_evidence});
    if (!links.empty())
      slope = gentler(direction * links[0].second, slope.value_or(direction * links[0].second));
  }
  return {static_cast<float>(evidence >= believed_evidence ? evidence : 0),
          static_cast<float>(slope.value_or(0) / +STRIP_LINES), strips};
}

}  // namespace rangeline::reference
