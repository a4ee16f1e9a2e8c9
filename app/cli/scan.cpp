#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "app/ui/screen.hpp"
#include "core/engine/hints.hpp"
#include "core/engine/tune.hpp"
#include "core/pipeline/statistics.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline {
namespace {

/// After a run that found next to nothing.
void suggest_other_settings(Pipeline& pipeline, const PipelineOptions& options) {
  const std::optional<Result> last = pipeline.again();
  if (!last) return;
  Ranger ranger({}, options.device);
  const auto measure = [&](const Rig& rig) {
    ranger.configure(rig);
    return ranger.measure(last->shot);
  };
  // What a background takes away is not lost by the settings.
  const auto cause = last->setup->background
                         ? std::nullopt
                         : what_shuts_out_the_stripe(last->scan, last->setup->rig, measure);
  if (cause) return tell("in the last frame, " + *cause + ".");
  const auto laser = other_laser_in(last->shot, last->setup->rig, options.device);
  if (!laser) return;
  tell(fmt::format("there is {} in the last frame. If that is the laser, give --laser {}.",
                   laser == "mono" ? "a stripe without colour" : fmt::format("a {} stripe", *laser),
                   *laser));
}

int run_scan(const PipelineOptions& options, OutputOptions chosen) {
  if (chosen.files.empty() && !chosen.summary && !chosen.format && !chosen.ros)
    chosen.format = "csv";
  check_outputs(options, chosen);
  Pipeline pipeline(options);
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { pipeline.stop(); });
  const SourceInfo source = pipeline.source().info();
  if (source.live) tell(source.name + " delivers " + source.mode + ".");
  Outputs outputs(tell, tell, tell);
  outputs.open(chosen, source, pipeline.setup()->rig, [&] { return pipeline.source().health(); });
  // Rows that scroll by on the terminal are progress enough.
  const bool rows_show = (chosen.format || chosen.summary) && ::isatty(STDOUT_FILENO) == 1;
  const bool whole = range_all(pipeline, options, outputs, !rows_show, chosen.ros && !source.live);
  const Statistics statistics = pipeline.statistics();
  outputs.finish();
  if (!outputs.reader_left()) tell(summarise(statistics, source, pipeline.device_name()));
  if (!outputs.reader_left() && 20 * statistics.points < statistics.lines)
    suggest_other_settings(pipeline, options);
  return whole && !outputs.failed() ? 0 : 1;
}

}  // namespace

Command scan_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  Command command{
      .name = "scan",
      .summary = "Ranges a source without a window; CSV goes to standard output.",
      .examples = {"rangeline scan photo.jpg --rig rig.yaml --out ranges.csv --out annotated.png",
                   "rangeline scan /dev/video0 --rig rig.yaml --summary --record drive.mkv",
                   "rangeline scan 0 --rig rig.yaml --ros",
                   "rangeline scan sim --frames 10 --format jsonl"},
      .options = {source_argument(options, true)},
      .run = [options, outputs] { return run_scan(*options, *outputs); }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

Command view_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  Command command{
      .name = "view",
      .summary = "Opens the window on a source; without one, on the first camera or the demo.",
      .examples = {"rangeline view", "rangeline view /dev/video0 --rig rig.yaml",
                   "rangeline view drive.mkv"},
      .options = {source_argument(options, false)},
      .run = [options, outputs] {
        check_outputs(*options, *outputs);
        return ui::run_window({*options, *outputs}, catch_interrupts()) ? 0 : 1;
      }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
