#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/range_all.hpp"
#include "app/cli/run_report.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {
namespace {

int run_scan(const PipelineOptions& options, OutputOptions chosen) {
  if (chosen.files.empty() && !chosen.summary && !chosen.format && !chosen.ros)
    chosen.format = "csv";
  check_outputs(options, chosen);
  Pipeline pipeline(options);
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
                   "rangeline scan sim --frames 10 --format jsonl"},
      .options = {source_argument(options, true)},
      .run = [options, outputs] { return run_scan(*options, *outputs); }};
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
