// `rangeline measure` applies measuring tools to each scan or to each part on a belt. It writes a
// CSV row for each tool, and a summary at the end.

#include <fmt/format.h>
#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/measure_request.hpp"
#include "app/cli/measure_run.hpp"
#include "app/cli/saved_rig.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"

namespace rangeline {
namespace {

/// The exit status if a measurement was outside its limits.
constexpr int limit_failed_status = 3;

/// How long a PLC's results stay valid without a new scan. A very low --fps lengthens that.
std::chrono::milliseconds plc_scan_timeout(const CameraSettings& camera) {
  constexpr double awaited_frames = 5;
  const std::chrono::duration<double> wait(
      camera.frames_per_s ? awaited_frames / *camera.frames_per_s : 0);
  return std::max(ModbusServer::default_scan_timeout,
                  std::chrono::round<std::chrono::milliseconds>(wait));
}

int run_measure(const PipelineOptions& given, const MeasureRequest& request) {
  std::vector<std::filesystem::path> files = request.files;
  // The summary is made from the first file's rows, so there must be a file.
  if (files.empty()) files = {rows_would_hide_address(request.serve) ? "/dev/null" : "-"};
  check_csv_outputs(given, files, request.save);
  // Opening a source may take long, and a PLC is told meanwhile that there is no result.
  std::optional<ModbusServer> plc;
  if (request.modbus) {
    plc.emplace(*request.modbus, plc_scan_timeout(given.camera));
    print_message("serving Modbus TCP on " + to_text(plc->address()) + ".");
  }
  CommandPipeline command(given, request.serve, files, request.save);
  const Pipeline& pipeline = command.pipeline();
  const PipelineOptions& options = command.options();
  const Rig rig = rig_to_measure_with(request, pipeline, options);
  if (request.save)
    save_rig(fit_for_saving(with_all_lasers(rig, pipeline, options), options.sources, options),
             *request.save);
  warn_of_weak_calibration(rig);
  command.serve({.rig = rig,
                 .keeps_tools_of_file = !request.save && !request.tools.empty(),
                 .inspects_parts = rig.measuring.parts.enabled,
                 .why_no_new_guard = "The guard cannot be switched on, since 'rangeline measure' "
                                     "writes no verdict of a guard. Use 'rangeline scan --guard'.",
                 .check_edit = std::bind_front(check_edit_during_measure, request)},
                rig.measuring);

  const MeasureRun run{command, rig, files, plc ? &*plc : nullptr};
  const MeasureOutcome outcome = rig.measuring.parts.enabled
                                     ? measure_parts(run, request.part_columns)
                                     : measure_profiles(run);
  if (plc) plc->finish(catch_interrupts());
  for (const std::string& line : outcome.summary) print_message(line);
  if (const std::int64_t count = pipeline.statistics().without_pose;
      count > 0 && !outcome.summary.empty())
    print_message(fmt::format("scans that had no pose were left out: {}.", count));
  if (request.files.empty() && !plc && !outcome.summary.empty()) command.replay_until_interrupted();
  if (!command.finish() || !outcome.complete) return 1;
  return outcome.within_limits ? 0 : limit_failed_status;
}

}  // namespace

bool MeasureRun::range_into(Outputs& outputs) const {
  const bool rows_on_terminal = std::ranges::count(files, "-") > 0 && ::isatty(STDOUT_FILENO) == 1;
  // At full speed, a file's results would pass faster than a PLC can poll them.
  const bool real_time = plc != nullptr && !command.pipeline().source().info().live;
  const RunOutcome run = range_all(command, outputs, !rows_on_terminal, real_time);
  command.end_ranging();
  outputs.finish();
  return run.complete && !outputs.failed();
}

Command measure_command() {
  const auto options = make_pipeline_options();
  const auto request = std::make_shared<MeasureRequest>();
  Command command{
      .name = "measure",
      .summary = "Measures profiles, or whole parts on a belt, and writes CSV to standard output.",
      .examples = {"rangeline measure sim:parts --frames 1",
                   "rangeline measure part.png --rig rig.yaml --tool "
                   "h=step:300px:500px:650px:700px --limit h=4.9mm:5.1mm",
                   "rangeline measure sim:belt --modbus 1502",
                   "rangeline measure 0 --rig rig.yaml --serve 8080",
                   "rangeline measure belt.mp4 --rig rig.yaml --parts --step 0,1mm,0 --tool h=top "
                   "--tool v=volume --limit h=9.8mm:10.2mm"},
      .options = {source_argument(options, true)},
      .run = [options, request] {
        return run_measure(request->save ? with_starting_rig(*request->save, *options) : *options,
                           *request);
      }};
  command.add(measure_options(request));
  command.add(pipeline_options(options));
  std::erase_if(command.options, [](const Option& option) { return option.name == "--guard"; });
  return command;
}

}  // namespace rangeline
