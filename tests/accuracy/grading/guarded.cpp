#include "tests/accuracy/grading/guarded.hpp"

#include <algorithm>
#include <array>

#include "core/scan/guard.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::accuracy {
namespace {

constexpr std::array guard_lengths_m{0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.5};
/// If the nearest obstacle is within this share of the guard's length, either verdict is right.
constexpr double undecided_share = 0.02;

/// Counts of verdicts. Each frame gives one verdict for each guard length.
struct VerdictCounts {
  double with_obstacle = 0;     ///< An obstacle was truly within the guard's length.
  double missed = 0;            ///< Of these cases, the verdict was `clear`.
  int longest_miss = 0;         ///< The longest run of frames with such a miss.
  double without_obstacle = 0;  ///< No obstacle was within the guard's length.
  double needless_stops = 0;    ///< Of these cases, the verdict was `stop`.
  double needlessly_blind = 0;  ///< Of these cases, the verdict was `blind`.
};

void count_verdicts(const sim::Scene& scene, int frames, Ranger& ranger, VerdictCounts& counts) {
  sim::Simulator simulator(scene);
  ranger.configure(simulator.rig());
  std::array<int, guard_lengths_m.size()> missed_in_a_row{};
  std::vector<Scan> earlier;
  for (int frame = 0; frame < frames; ++frame) {
    const Scan scan = ranger.measure(simulator.render(frame));
    const double nearest_m =
        std::ranges::min(simulator.truth(frame).points, {}, &sim::TruePoint::range_m).range_m();
    for (std::size_t i = 0; i < guard_lengths_m.size(); ++i) {
      const Guard verdict = guard_verdict(scan, guard_lengths_m.at(i), std::nullopt, earlier);
      const bool has_obstacle = nearest_m < (1 - undecided_share) * guard_lengths_m.at(i);
      const bool missed = has_obstacle && verdict == Guard::clear;
      missed_in_a_row.at(i) = missed ? missed_in_a_row.at(i) + 1 : 0;
      counts.longest_miss = std::max(counts.longest_miss, missed_in_a_row.at(i));
      counts.with_obstacle += has_obstacle ? 1 : 0;
      counts.missed += missed ? 1 : 0;
      if (nearest_m <= (1 + undecided_share) * guard_lengths_m.at(i)) continue;
      ++counts.without_obstacle;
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
    VerdictCounts counts;
    for (int i = 0; i < trial.seeds; ++i)
      count_verdicts(sim::make_scene(name, trial.size, trial.first_seed + i), trial.frames, ranger,
                     counts);
    table.rows.emplace_back(
        name, Figures{{"verdicts on obstacles", counts.with_obstacle},
                      {"clear", counts.missed},
                      {"clear in a row", counts.longest_miss},
                      {"verdicts on free ways", counts.without_obstacle},
                      {"needless stop", 100 * counts.needless_stops / counts.without_obstacle},
                      {"needless blind", 100 * counts.needlessly_blind / counts.without_obstacle}});
  }
  return table;
}

}  // namespace rangeline::accuracy
