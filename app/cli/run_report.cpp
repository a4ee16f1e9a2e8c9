#include "app/cli/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "core/engine/hints.hpp"
#include "core/engine/tune.hpp"
#include "core/pipeline/statistics.hpp"
#include "core/rig/laser_splitter.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline {
namespace {

/// Whether the detector found almost nothing. A contested line, whose stripe may be another
/// laser's, counts as found. Such lines have a warning of their own.
bool is_hardly_found(const LaserCounts& counts) {
  constexpr int max_lines_per_point = 20;
  return max_lines_per_point * (counts.points + counts.contested_lines) < counts.lines;
}

std::string shares_by_laser(const std::vector<LaserCounts>& lasers) {
  std::vector<std::string> shares;
  for (const LaserCounts& counts : lasers) {
    const double percent_per_line = 100 / std::max(1.0, static_cast<double>(counts.lines));
    const double contested_percent = percent_per_line * static_cast<double>(counts.contested_lines);
    shares.push_back(fmt::format("'{}' on {:.1f}%", counts.name,
                                 percent_per_line * static_cast<double>(counts.points)));
    constexpr double least_shown_percent = 0.05;
    if (contested_percent >= least_shown_percent)
      shares.back() += fmt::format(" ({:.1f}% more may be another laser's)", contested_percent);
  }
  return fmt::format("By laser: {}.", fmt::join(shares, ", "));
}

/// Prints the reason why one of a result's lasers was not found, if there is one to be seen. If it
/// suggests a colour, the result is ranged again with that colour, so that the next laser's hint
/// cannot name the same stripe.
void hint_at_missing_stripe(Result& result, std::size_t index, const MeasureWithRig& measure_all) {
  Rig rig = result.setup->rig;
  const std::string prefix = message_prefix_of_laser(rig, index);
  const Result own = LaserSplitter().split(result).at(index);
  const MeasureWithRig measure = measure_among_lasers(result.scan, rig, index, measure_all);
  // If a background frame is subtracted, it may have contained the stripe and so cancelled it. The
  // settings are then not blamed.
  const auto cause = result.setup->background
                         ? std::nullopt
                         : explain_missing_stripe(own.scan, own.setup->rig, measure);
  if (cause) return print_message(prefix + "in the last frame, " + *cause + ".");
  const auto colour = other_laser_in(own.shot.lit, own.setup->rig, measure);
  if (!colour) return;
  std::vector<std::pair<std::string, std::string>> changes{{"laser", *colour}};
  // A hue window that was set for the old colour would shut out the new one.
  if (own.setup->rig.settings.gate().hue_deg) changes.emplace_back("hue", "auto");
  std::string options;
  for (const auto& [setting, value] : changes) {
    const std::string name = rig.lasers.empty() ? setting : rig.lasers[index].name + "." + setting;
    options += rig.lasers.empty() ? fmt::format(" --{} {}", name, value)
                                  : fmt::format(" --set {}={}", name, value);
    rig.set(name, value);
  }
  print_message(fmt::format(
      "{}there is {} in the last frame. If that is the laser, give{}.", prefix,
      colour == "mono" ? "a stripe without colour" : "a " + *colour + " stripe", options));
  if (index + 1 == rig.laser_count()) return;
  result.scan = measure_all(rig);
  result.setup = std::make_shared<const Setup>(Setup{rig, result.setup->background});
}

/// Prints a hint for each of `lasers` whose absence the last frame explains.
void suggest_other_settings(Pipeline& pipeline, const PipelineOptions& options,
                            const std::vector<LaserCounts>& lasers) {
  std::optional<Result> last = pipeline.again();
  if (!last) return;
  Ranger ranger({}, options.device);
  const auto measure = [&](const Rig& rig) {
    ranger.configure(rig);
    return ranger.measure(last->shot);
  };
  const Rig rig = last->setup->rig;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const std::string name = rig.lasers.empty() ? "" : rig.lasers[i].name;
    if (std::ranges::count(lasers, name, &LaserCounts::name) > 0)
      hint_at_missing_stripe(*last, i, measure);
  }
}

}  // namespace

void report_run(Pipeline& pipeline, const PipelineOptions& options, const Statistics& statistics,
                const RunOutcome& run) {
  std::string text = summarise(statistics, pipeline.source().info(), pipeline.device_name());
  if (run.lasers.size() > 1) text += "\n" + shares_by_laser(run.lasers);
  print_message(text);

  std::vector<LaserCounts> missing = run.lasers;
  if (missing.empty()) missing.push_back({"", statistics.lines, statistics.points});
  std::erase_if(missing, std::not_fn(is_hardly_found));
  if (!missing.empty()) suggest_other_settings(pipeline, options, missing);
}

std::string message_prefix_of_laser(const Rig& rig, std::size_t index) {
  return rig.lasers.empty() ? "" : "laser '" + rig.lasers.at(index).name + "': ";
}

}  // namespace rangeline
