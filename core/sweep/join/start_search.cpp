#include "core/sweep/join/start_search.hpp"

#include <algorithm>

namespace rangeline::joining {
namespace {

/// Returns the pairs among the runs up to `last_run`. Two revolutions of each are enough to search.
std::vector<PassPair> pairs_up_to(const Surfaces& surfaces, std::size_t last_run) {
  std::vector<PassPair> pairs = pass_pairs(surfaces);
  std::erase_if(pairs, [&](const PassPair& pair) {
    const Surface& later = surfaces.passes[pair.later];
    return later.run > last_run || later.revolution > 1;
  });
  return pairs;
}

/// Returns the pairs that tie a run to the runs before it.
std::vector<PassPair> pairs_joining(const Surfaces& surfaces, std::size_t run) {
  std::vector<PassPair> pairs = pass_pairs(surfaces);
  std::erase_if(pairs, [&](const PassPair& pair) {
    return surfaces.passes[pair.later].run != run || surfaces.passes[pair.earlier].run == run;
  });
  return pairs;
}

TableMotion with_start(TableMotion motion, std::size_t run, double start_rad) {
  motion.start_rad[run] = start_rad;
  return motion;
}

/// Fits the motion from each guess, and returns the best. The first wins unless it is clearly
/// worse.
RoughMotion best_fit(const Overlap& overlap, const TablePoints& table,
                     const TableMotion& calibrated, const std::vector<TableMotion>& guesses) {
  constexpr double clearly_better = 0.03;
  const FitOptions options{.iterations = 10, .capture_m = 2 * overlap.surfaces->voxel_m};
  std::vector<RoughMotion> fits(guesses.size());
  in_parallel(guesses.size(), [&](std::size_t i) {
    fits[i].motion = fit_motion(overlap, table, calibrated, guesses[i], options).motion;
    fits[i].agreement = overlap.agreement(fits[i].motion);
  });
  const auto score = [](const RoughMotion& fit) { return fit.agreement.score(); };
  const RoughMotion& best = *std::ranges::max_element(fits, {}, score);
  return score(best) > score(fits.front()) + clearly_better ? best : fits.front();
}

/// Returns the starting angles at which the agreement has its highest local maxima.
std::vector<double> promising_starts(const Overlap& overlap, const TableMotion& motion,
                                     std::size_t run) {
  constexpr std::size_t angles = 180;
  constexpr std::size_t max_peaks = 12;
  const auto angle_rad = [&](std::size_t i) {
    return motion.start_rad[run] + revolution_rad * share_of(i, angles);
  };
  std::vector<double> scores(angles);
  in_parallel(angles, [&](std::size_t i) {
    scores[i] = overlap.agreement(with_start(motion, run, angle_rad(i))).score();
  });
  std::vector<std::size_t> peaks;
  for (std::size_t i = 0; i < angles; ++i) {
    if (scores[i] >= std::max(scores[(i + 1) % angles], scores[(i + angles - 1) % angles]))
      peaks.push_back(i);
  }
  std::ranges::stable_sort(peaks, std::greater(), [&](std::size_t i) { return scores[i]; });
  peaks.resize(std::min(peaks.size(), max_peaks));
  std::vector<double> starts_rad;
  for (const std::size_t peak : peaks) starts_rad.push_back(angle_rad(peak));
  return starts_rad;
}

}  // namespace

RoughMotion search_motion(const Surfaces& surfaces, const TablePoints& table,
                          const TableMotion& calibrated, const SweepStage& stage) {
  constexpr std::size_t queries = 400;
  constexpr std::size_t final_queries = 1500;
  constexpr std::size_t starts = 20;
  const std::size_t runs = calibrated.start_rad.size();
  Overlap overlap{&surfaces, calibrated, {}, queries};
  TableMotion motion = calibrated;
  for (std::size_t run = 1; run < runs; ++run) {
    overlap.pairs = pairs_joining(surfaces, run);
    std::vector<TableMotion> guesses;
    for (std::size_t i = 0; i < starts; ++i) {
      guesses.push_back(
          with_start(motion, run, motion.start_rad[run] + revolution_rad * share_of(i, starts)));
    }
    motion = best_fit(overlap, table, calibrated, guesses).motion;
    stage.report(share_of(run, runs));
  }
  overlap.pairs = pairs_up_to(surfaces, runs);
  overlap.queries = final_queries;
  std::vector<TableMotion> guesses;
  for (const double factor : {1.0, 0.96, 1.04, 0.92, 1.08}) {
    guesses.push_back(motion);
    guesses.back().scale *= factor;
  }
  return best_fit(overlap, table, calibrated, guesses);
}

StartChoice choose_start(const Surfaces& surfaces, const TableMotion& sampled_with,
                         const TableMotion& motion, std::size_t run, double expected_rad) {
  constexpr std::size_t scan_queries = 300;
  constexpr std::size_t fit_queries = 1000;
  constexpr std::size_t score_queries = 4000;
  constexpr double equal_scores = 0.025;

  const auto overlap = [&](std::size_t queries) {
    return Overlap{&surfaces, sampled_with, pairs_joining(surfaces, run), queries};
  };
  std::vector<double> starts_rad = promising_starts(overlap(scan_queries), motion, run);
  starts_rad.push_back(expected_rad);

  FitOptions options{.iterations = 4, .capture_m = surfaces.voxel_m};
  for (Eigen::Index unknown = 0; unknown < first_start + std::ssize(motion.start_rad); ++unknown)
    if (unknown != first_start + static_cast<Eigen::Index>(run)) options.held.push_back(unknown);
  std::vector<double> scores(starts_rad.size());
  in_parallel(starts_rad.size(), [&](std::size_t i) {
    const TableMotion guess = with_start(motion, run, starts_rad[i]);
    starts_rad[i] =
        fit_motion(overlap(fit_queries), {}, motion, guess, options).motion.start_rad[run];
    scores[i] = overlap(score_queries).agreement(with_start(motion, run, starts_rad[i])).score();
  });

  std::vector<double> offsets_rad;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (scores[i] >= std::ranges::max(scores) - equal_scores)
      offsets_rad.push_back(wrapped_rad(starts_rad[i] - expected_rad));
  }
  const double nearest =
      std::ranges::min(offsets_rad, {}, [](double rad) { return std::abs(rad); });
  return {expected_rad + nearest, std::ranges::any_of(offsets_rad, [&](double rad) {
            return std::abs(wrapped_rad(rad - nearest)) > same_start_rad;
          })};
}

}  // namespace rangeline::joining
