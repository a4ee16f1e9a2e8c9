// The `sweep` command: its options, and the order of its steps.

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/saved_rig.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/sweep_products.hpp"
#include "core/pipeline/run_sweep_checks.hpp"
#include "core/pipeline/shot_poser.hpp"
#include "core/rig/sweep_settings.hpp"

namespace rangeline {
namespace {

struct SweepRequest {
  std::vector<std::string> arguments;
  std::vector<std::string> poses;
  SweepFiles files;
  /// The options that override Rig::sweep.
  std::vector<std::function<void(SweepSettings&)>> settings;
};

/// Returns the runs, and puts the poses that they share into `options`. Throws UsageError.
std::vector<SweepRun> runs_of(const SweepRequest& request, PipelineOptions& options) {
  try {
    std::vector<SweepRun> runs = parse_runs(request.arguments, print_message);
    assign_poses(request.poses, runs, options);
    for (const SweepRun& run : runs) check_pose_options(options_of_run(run, options));
    return runs;
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

int run_sweep(PipelineOptions options, const SweepRequest& request) {
  const SweepFiles& files = request.files;
  const std::vector<SweepRun> runs = runs_of(request, options);
  check_sweep_files(files, runs, options);
  if (files.saved_rig) options = with_starting_rig(*files.saved_rig, options);
  const WithSweepOptions with_options = [&](SweepSettings settings) {
    for (const auto& apply : request.settings) apply(settings);
    return settings;
  };

  const ScannedSweep scanned = scan_with_progress(runs, options, files, with_options);
  const RunsOutcome& outcome = scanned.outcome;
  if (outcome.failure) print_message(*outcome.failure);
  if (outcome.cut_short && (scanned.mapper || needs_joining(files)))
    print_message("the scan was cut short, so the result has only what was scanned until then.");
  Rig rig = outcome.rig;
  rig.sweep = with_options(rig.sweep);
  if (files.saved_rig) rig = fit_for_saving(rig, runs.front().sources, options);
  const bool is_written = write_sweep_products(scanned, rig, files);
  return is_written && !outcome.failure && !scanned.has_faults ? 0 : 1;
}

/// A handler that overrides one member of the rig's SweepSettings.
template <typename Value, typename Parse>
OptionHandler override_setting(SweepRequest& request, Value SweepSettings::*member, Parse parse) {
  return [&request, member, parse](const std::string& text) {
    request.settings.emplace_back(
        [member, value = parse(text)](SweepSettings& settings) { settings.*member = value; });
  };
}

std::vector<Option> sweep_file_options(SweepFiles& files) {
  return grouped(
      "Output",
      {{"--out", "FILE",
        "Writes a closed mesh in millimetres to an .stl file, or a coloured point cloud with "
        "normals in metres to a .ply file. On a belt or a rail, it writes the heights above the "
        "bed in metres to a .tiff file, or in colour to a .png file. Repeatable.",
        append(files.out), Arity::at_least_one},
       {"--mesh", "", "Makes each .ply file the coloured mesh instead of the point cloud.",
        set_flag(files.ply_is_mesh)},
       {"--record", "FILE.mkv",
        "Records the frames with their rig and poses, so that the sweep can be made again. Several "
        "runs go to FILE-1.mkv, FILE-2.mkv and so on.",
        store(files.recording)},
       {"--force", "", "Lets --record overwrite a file.", set_flag(files.overwrite_recording)},
       {"--save", "RIG",
        "Saves the rig, with the refined turntable and these settings. It may be the file of "
        "--rig.",
        store(files.saved_rig)}});
}

std::vector<Option> sweep_setting_options(SweepRequest& request) {
  return grouped(
      "Joining and meshing",
      {{"--refine", "on|off",
        "Corrects the turntable's axis, its step and each run's starting angle, until the runs and "
        "the lasers agree. Default: on.",
        override_setting(request, &SweepSettings::refine, parse_on_off)},
       {"--clean", "on|off", "Removes the table, the background and stray points. Default: on.",
        override_setting(request, &SweepSettings::clean, parse_on_off)},
       {"--resolution", "LENGTH|auto",
        "The spacing of the mesh's vertices, and of the height map's pixels. Takes mm, cm, m or "
        "in. Default: auto, which chooses it from the points.",
        override_setting(request, &SweepSettings::resolution_m, parse_resolution_m)}});
}

}  // namespace

Command sweep_command() {
  const auto options = make_pipeline_options();
  const auto request = std::make_shared<SweepRequest>();
  Command command{
      .name = "sweep",
      .summary =
          "Joins scans from a turntable, a belt or an arm into a cloud, a mesh or a height map.",
      .examples =
          {"rangeline sweep sim:turntable --out part.stl",
           "rangeline sweep 0 --rig rig.yaml --out part.stl --record part.mkv",
           "rangeline sweep left=run1/ right=run2/ --rig rig.yaml --out bust.stl --out "
           "bust.ply",
           "rangeline sweep arm.mkv --rig rig.yaml --poses flange.csv --out part.ply",
           "rangeline sweep belt.mkv --rig rig.yaml --step 0,1mm,0 --out map.tiff --out map.png"},
      .options = {{"[NAME=]SOURCE", "",
                   "A run over the object: a camera, a stream, a video, a recording, a folder of "
                   "pictures, or the simulator. Pictures that follow each other are one run. NAME "
                   "is the only one of the rig's lasers that is on in this run. A camera's run on "
                   "a turntable ends after one revolution, and any run ends on Ctrl-C.",
                   append(request->arguments), Arity::at_least_one}},
      .run = [options, request] { return run_sweep(*options, *request); }};
  command.add(sweep_file_options(request->files));
  command.add(sweep_setting_options(*request));
  for (Option& option : pipeline_options(options)) {
    if (option.name == "--guard" || option.name == "--memory") continue;
    if (option.name == "--frames") option.help += " It applies to each run.";
    if (option.name == "--poses") {
      option.help += " Give it once for all the runs, or once for each.";
      option.handler = append(request->poses);
      option.arity = Arity::any;
    }
    command.options.push_back(std::move(option));
  }
  return command;
}

}  // namespace rangeline
