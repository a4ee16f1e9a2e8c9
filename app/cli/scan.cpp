#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/range_all.hpp"
#include "app/cli/run_report.hpp"
#include "app/cli/shared_options.hpp"
#include "core/rig/lasers.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {
namespace {

/// Throws an Error if one of the outputs could not follow this edit of the rig.
void check_edit_during_scan(const OutputOptions& chosen, const Rig& before, const Rig& after) {
  for (const OutputChoice& output : chosen_outputs(chosen)) {
    const bool is_cloud = output.kind == OutputKind::ply;
    if (is_cloud || output.kind == OutputKind::mcap) require_calibrated(after, output.path);
    if (output.kind == OutputKind::ros) require_calibrated(after, "to ROS 2");
    if (is_cloud && (after.settings.coordinates != before.settings.coordinates ||
                     after.motion != before.motion ||
                     ui::laser_names_of(after) != ui::laser_names_of(before))) {
      throw Error(fmt::format(
          "The coordinates, the motion and the list of lasers cannot change while {} is being "
          "written, since one cloud cannot hold both. Start the command again without that output.",
          output.path.string()));
    }
  }
}

/// A CSV's columns are fixed by its first scan. Rows that go to /dev/null have no reader to
/// mislead.
std::optional<std::string> why_outputs_take_no_new_guard(const OutputOptions& chosen) {
  for (const OutputChoice& output : chosen_outputs(chosen)) {
    const bool is_stdout = output.path == "-";
    if (output.kind != OutputKind::csv ||
        is_same_file(is_stdout ? "/dev/stdout" : output.path, "/dev/null"))
      continue;
    return fmt::format(
        "The guard cannot be switched on, since the CSV in {} has begun without a column for its "
        "verdict. Start the command again with --guard, or with --summary or --format jsonl "
        "instead of CSV.",
        is_stdout ? "standard output" : output.path.string());
  }
  return std::nullopt;
}

int run_scan(const PipelineOptions& given, OutputOptions chosen,
             const std::optional<ListenAddress>& serve) {
  const bool has_results = !chosen.files.empty() || chosen.summary || chosen.format || chosen.ros;
  if (!has_results && !rows_would_hide_address(serve)) chosen.format = "csv";
  check_outputs(given, chosen);
  std::vector<std::filesystem::path> written = chosen.files;
  if (chosen.recording) written.insert(written.begin(), *chosen.recording);
  CommandPipeline command(with_outputs(given, chosen), serve, written);
  Pipeline& pipeline = command.pipeline();
  const PipelineOptions& options = command.options();
  const SourceInfo source = pipeline.source().info();
  if (source.live) print_message(source.name + " delivers " + source.mode + ".");
  command.serve({.rig = pipeline.setup()->rig,
                 .why_no_new_guard = why_outputs_take_no_new_guard(chosen),
                 .check_edit = [chosen](const Rig& before, const Rig& after, const FrameLayout&) {
                   check_edit_during_scan(chosen, before, after);
                 }});
  Outputs outputs = command.make_outputs();
  outputs.open(chosen, source, pipeline.setup()->rig, [&] { return pipeline.source().health(); });
  // No progress bar is needed while rows scroll by on the terminal.
  const bool rows_on_terminal = (chosen.format || chosen.summary) && ::isatty(STDOUT_FILENO) == 1;
  const RunOutcome run = range_all(command, outputs, !rows_on_terminal, chosen.ros && !source.live);
  command.end_ranging();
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
  if (!has_results && !chosen.recording && !outputs.reader_left() && !outputs.failed())
    command.replay_until_interrupted();
  return command.finish() && run.complete && !outputs.failed() ? 0 : 1;
}

}  // namespace

Command scan_command() {
  const auto options = make_pipeline_options();
  const auto outputs = std::make_shared<OutputOptions>();
  const auto serve = std::make_shared<std::optional<ListenAddress>>();
  Command command{
      .name = "scan",
      .summary = "Measures ranges without a window, and writes CSV to standard output.",
      .examples = {"rangeline scan photo.jpg --rig rig.yaml --out ranges.csv --out annotated.png",
                   "rangeline scan /dev/video0 --rig rig.yaml --summary --record drive.mkv",
                   "rangeline scan 0 --rig rig.yaml --ros",
                   "rangeline scan 0 --rig rig.yaml --serve 8080",
                   "rangeline scan drive.mkv --poses odometry.csv --out cloud.ply",
                   "rangeline scan sim --frames 10 --format jsonl"},
      .options = {source_argument(options, true)},
      .run = [options, outputs, serve] { return run_scan(*options, *outputs, *serve); }};
  command.add({serve_option(*serve)});
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
