// Two facts go beyond what a single point says about its laser. A laser makes one stripe on a scan
// line, so if one of two stripes can only be the left laser's, the other is the right laser's. And
// a stripe that runs on without a break stays the same laser's.
#include "core/engine/sightings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace rangeline {
namespace {

/// A run continues to a sighting that lies this close to where its slope points.
constexpr float max_miss_px = 1;
/// A run of one sighting has no slope yet, and continues to one that lies this close.
constexpr float max_first_move_px = 3;
/// A run's slope is taken over at most this many of its last sightings.
constexpr std::size_t slope_sightings = 4;
/// A run may skip this many lines, because speckle can remove single points.
constexpr std::size_t max_skipped_lines = 2;

/// A run goes to a laser if at least this many of its sightings can only be that laser's,
constexpr int min_votes = 8;
/// and if those are this many times as many as can only be another's.
constexpr int min_vote_ratio = 4;

/// A sighting that fits two lasers equally is decided by the line's other stripes, one of which may
/// be a glint or a reflection. So such decisions count only if they cover this share of the run.
constexpr double min_inferred_share = 0.25;

/// Tries every way to give each laser at most one of a line's sightings, and each sighting to at
/// most one laser. The best matchings assign the most sightings. Among those, the best put the
/// most sightings within their laser's range.
class LineMatcher {
 public:
  LineMatcher(std::span<Sighting> sightings, LaserSet lasers)
      : sightings_(sightings), lasers_(lasers) {}

  /// Sets each sighting's owners to the lasers that get it in any of the best matchings.
  void set_owners() { extend(0, 0); }

 private:
  void extend(std::size_t laser, int score) {
    // One more assigned sighting outweighs the bonus of 1 that each laser can get for its range.
    constexpr int score_of_explaining = Laser::most + 1;
    while (laser < Laser::most && !lasers_[laser]) ++laser;
    if (laser == Laser::most) return record(score);
    for (Sighting& sighting : sightings_) {
      const Fit fit = sighting.fits.at(laser);
      if (fit == Fit::impossible || std::ranges::count(given_, &sighting) > 0) continue;
      given_.at(laser) = &sighting;
      extend(laser + 1, score + score_of_explaining + (fit == Fit::in_range ? 1 : 0));
    }
    given_.at(laser) = nullptr;
    extend(laser + 1, score);
  }

  void record(int score) {
    if (score < best_score_) return;
    if (score > best_score_) {
      for (Sighting& sighting : sightings_) sighting.owners.reset();
    }
    best_score_ = score;
    for (std::size_t laser = 0; laser < Laser::most; ++laser) {
      if (given_.at(laser) != nullptr) given_.at(laser)->owners.set(laser);
    }
  }

  std::span<Sighting> sightings_;
  LaserSet lasers_;
  std::array<Sighting*, Laser::most> given_{};
  int best_score_ = -1;
};

/// Returns the lasers that a sighting fits at least as well as `least`.
LaserSet fitting(const Sighting& sighting, Fit least) {
  LaserSet lasers;
  for (std::size_t laser = 0; laser < Laser::most; ++laser)
    lasers[laser] = sighting.fits.at(laser) >= least;
  return lasers;
}

bool fits_several(const Sighting& sighting) {
  return fitting(sighting, Fit::out_of_range).count() > 1;
}

/// Returns the lasers that a sighting fits best, judged by itself.
LaserSet fitting_best(const Sighting& sighting) {
  return fitting(sighting, std::max(std::ranges::max(sighting.fits), Fit::out_of_range));
}

/// Whether a sighting has a single owner only because of the other stripes on its line.
bool is_inferred(const Sighting* sighting) {
  return sighting->owners.count() == 1 && sighting->owners != fitting_best(*sighting);
}

/// Makes a run's inferred sightings undecided again, if they are too few to trust.
void withdraw_rare_inferences(const StripeRun& run) {
  const auto undecided =
      std::ranges::count_if(run, [](const Sighting* each) { return each->owners.count() > 1; });
  const auto inferred = std::ranges::count_if(run, is_inferred);
  if (static_cast<double>(inferred) >=
      min_inferred_share * static_cast<double>(inferred + undecided))
    return;
  for (Sighting* sighting : run) {
    if (is_inferred(sighting)) sighting->owners |= fitting_best(*sighting);
  }
}

void decide_line(std::span<Sighting> sightings, LaserSet lasers) {
  if (std::ranges::none_of(sightings, fits_several)) {
    for (Sighting& sighting : sightings) sighting.owners = fitting(sighting, Fit::out_of_range);
    return;
  }
  LineMatcher(sightings, lasers).set_owners();
  for (Sighting& sighting : sightings) {
    const LaserSet fit_best = fitting_best(sighting);
    // A stripe that is left over, such as a reflection, may be that of any laser that it fits best.
    if (sighting.owners.none() || (fit_best & lasers).none()) sighting.owners = fit_best;
    sighting.owners |= fit_best & ~lasers;
  }
}

/// If a run clearly belongs to one laser, rules out the others for all its sightings. Returns
/// whether that changed anything.
bool give_to_majority(const StripeRun& run) {
  std::array<int, Laser::most> votes{};
  for (const Sighting* sighting : run) {
    if (sighting->owners.count() != 1) continue;
    for (std::size_t laser = 0; laser < Laser::most; ++laser)
      votes.at(laser) += sighting->owners[laser] ? 1 : 0;
  }
  const auto winner = static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
  const int against = std::reduce(votes.begin(), votes.end()) - votes.at(winner);
  if (votes.at(winner) < std::max(min_votes, min_vote_ratio * against)) return false;
  bool changed = false;
  for (Sighting* sighting : run) {
    const Fit fit = sighting->fits.at(winner);
    if (fit == Fit::impossible || !fits_several(*sighting)) continue;
    sighting->fits = {};
    sighting->fits.at(winner) = fit;
    changed = true;
  }
  return changed;
}

/// A run that may still grow.
struct OpenRun {
  StripeRun sightings;
  std::vector<std::size_t> lines;  ///< The line of each sighting.

  /// Returns how far a sighting lies from the run's continuation, as a share of what is allowed.
  [[nodiscard]] float misfit(const Sighting& next, std::size_t line) const {
    const float last_step = sightings.back()->step;
    if (sightings.size() == 1) return std::abs(next.step - last_step) / max_first_move_px;
    const std::size_t from = sightings.size() - std::min(sightings.size(), slope_sightings);
    const float slope =
        (last_step - sightings[from]->step) / static_cast<float>(lines.back() - lines[from]);
    const float expected = last_step + slope * static_cast<float>(line - lines.back());
    return std::abs(next.step - expected) / max_miss_px;
  }
};

}  // namespace

std::vector<StripeRun> link_into_runs(Sightings& sightings) {
  std::vector<StripeRun> runs;
  std::vector<OpenRun> open;
  for (std::size_t line = 0; line < sightings.lines(); ++line) {
    for (Sighting& sighting : sightings.on_line(line)) {
      if (sighting.at_crossing) continue;
      OpenRun* best = nullptr;
      float least_misfit = 1;
      for (OpenRun& run : open) {
        const float misfit = run.lines.back() == line ? 1 : run.misfit(sighting, line);
        if (misfit >= least_misfit) continue;
        least_misfit = misfit;
        best = &run;
      }
      if (best == nullptr) best = &open.emplace_back();
      best->sightings.push_back(&sighting);
      best->lines.push_back(line);
    }
    for (OpenRun& run : open) {
      if (line - run.lines.back() > max_skipped_lines || line + 1 == sightings.lines())
        runs.push_back(std::exchange(run.sightings, {}));
    }
    std::erase_if(open, [](const OpenRun& run) { return run.sightings.empty(); });
  }
  return runs;
}

void decide_owners(Sightings& sightings, LaserSet lasers) {
  if (sightings.all.empty()) return;
  const std::vector<StripeRun> runs = std::ranges::any_of(sightings.all, fits_several)
                                          ? link_into_runs(sightings)
                                          : std::vector<StripeRun>();
  // A run that has been decided helps to decide the other stripes on its lines, and those then
  // decide their own runs.
  constexpr int max_rounds = 5;
  bool changed = true;
  for (int round = 0; round < max_rounds && changed; ++round) {
    for (std::size_t line = 0; line < sightings.lines(); ++line)
      decide_line(sightings.on_line(line), lasers);
    changed = false;
    for (const StripeRun& run : runs) {
      withdraw_rare_inferences(run);
      changed = give_to_majority(run) || changed;
    }
  }
}

}  // namespace rangeline
