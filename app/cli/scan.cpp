#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/range_all.hpp"
#include "app/cli/run_report.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "core/rig/lasers.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {
namespace {

int run_scan(const PipelineOptions& options, OutputOptions chosen) {
  if (chosen.files.empty() && !chosen.summary && !chosen.format && !chosen.ros)
    chosen.format = "csv";
  check_outputs(options, chosen);
  Pipeline pipeline(with_outputs(options, chosen));
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { pipeline.stop(); });
  const SourceInfo source = pipeline.source().info();
  if (source.live) print_message(source.name + " delivers " + source.mode + ".");
  Outputs outputs(print_message, print_message, print_message);
  outputs.open(chosen, source, pipeline.setup()->rig, [&] { return pipeline.source().health(); });
  // No progress bar is needed while rows scroll by on the terminal.
  const bool rows_on_terminal = (chosen.format || chosen.summary) && ::isatty(STDOUT_FILENO) == 1;
  const RunOutcome run =
      range_all(pipeline, options, outputs, !rows_on_terminal, chosen.ros && !source.live);
  const Statistics statistics = pipeline.statistics();
  if (statistics.frames > 0 && statistics.without_pose == statistics.frames) {
    // A file without points must not replace an earlier one, so only the outputs that hold
    // something are finished: the frames, and a guard's verdicts.
    for (const OutputChoice& output : chosen_outputs(chosen)) {
      const bool has_verdicts = has_guard(pipeline.setup()->rig) &&
                                output.kind != OutputKind::ply && output.kind != OutputKind::png;
      if (has_verdicts || output.kind == OutputKind::recording) outputs.finish(output.kind);
    }
    if (run.complete) print_message("no scan of " + source.name + " has a pose.");
    return 1;
  }
  outputs.finish();
  if (!outputs.reader_left()) report_run(pipeline, options, statistics, run);
  return run.complete && !outputs.failed() ? 0 : 1;
}

}  // namespace

Command scan_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  Command command{
      .name = "scan",
      .summary = "Measures ranges without a window, and writes CSV to standard output.",
      .examples = {"rangeline scan photo.jpg --rig rig.yaml --out ranges.csv --out annotated.png",
                   "rangeline scan /dev/video0 --rig rig.yaml --summary --record drive.mkv",
                   "rangeline scan 0 --rig rig.yaml --ros",
                   "rangeline scan drive.mkv --poses odometry.csv --out cloud.ply",
                   "rangeline scan sim --frames 10 --format jsonl"},
      .options = {source_argument(options, true)},
      .run = [options, outputs] { return run_scan(*options, *outputs); }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
