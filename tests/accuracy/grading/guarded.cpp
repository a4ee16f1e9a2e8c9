#include "tests/accuracy/grading/guarded.hpp"

#include <algorithm>
#include <array>

#include "core/scan/guard.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::accuracy {
namespace {

constexpr std::array reaches_m{0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.5};
/// An obstacle within this share of the guard's length may be judged either way.
constexpr double undecided_share = 0.02;

struct Counts {
  double with_obstacle = 0;
  double missed = 0;     ///< Verdicts of `clear` on an obstacle.
  int longest_miss = 0;  ///< In frames.
  double free = 0;
  double needless_stops = 0;
  double needlessly_blind = 0;
};

void run_scene(const sim::Scene& scene, int frames, Ranger& ranger, Counts& counts) {
  sim::Simulator simulator(scene);
  ranger.configure(simulator.rig());
  std::array<int, reaches_m.size()> missed_in_a_row{};
  std::vector<Scan> earlier;
  for (int frame = 0; frame < frames; ++frame) {
    const Scan scan = ranger.measure(simulator.render(frame));
    const double nearest_m =
        std::ranges::min(simulator.truth(frame).points, {}, &sim::TruePoint::range_m).range_m();
    for (std::size_t i = 0; i < reaches_m.size(); ++i) {
      const Guard verdict = guard_verdict(scan, reaches_m.at(i), std::nullopt, earlier);
      const bool within_reach = nearest_m < (1 - undecided_share) * reaches_m.at(i);
      const bool missed = within_reach && verdict == Guard::clear;
      missed_in_a_row.at(i) = missed ? missed_in_a_row.at(i) + 1 : 0;
      counts.longest_miss = std::max(counts.longest_miss, missed_in_a_row.at(i));
      counts.with_obstacle += within_reach ? 1 : 0;
      counts.missed += missed ? 1 : 0;
      if (nearest_m <= (1 + undecided_share) * reaches_m.at(i)) continue;
      ++counts.free;
      counts.needless_stops += verdict == Guard::stop ? 1 : 0;
      counts.needlessly_blind += verdict == Guard::blind ? 1 : 0;
    }
    remember_for_guard(scan, earlier);
  }
}

}  // namespace

Table grade_guard(const GuardTrial& trial) {
  Table table;
  Ranger ranger;
  for (const char* name : {"drive", "poles", "clutter"}) {
    Counts counts;
    for (int i = 0; i < trial.seeds; ++i)
      run_scene(sim::make_scene(name, trial.size, trial.first_seed + i), trial.frames, ranger,
                counts);
    table.rows.emplace_back(
        name, Figures{{"verdicts on obstacles", counts.with_obstacle},
                      {"clear", counts.missed},
                      {"clear in a row", counts.longest_miss},
                      {"verdicts on free ways", counts.free},
                      {"needless stop", 100 * counts.needless_stops / counts.free},
                      {"needless blind", 100 * counts.needlessly_blind / counts.free}});
  }
  return table;
}

}  // namespace rangeline::accuracy
