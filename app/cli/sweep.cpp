// The `sweep` command: it scans the runs, joins them, makes the mesh and writes the files.

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "app/cli/sweep_report.hpp"
#include "app/cli/sweep_scanning.hpp"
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

/// Runs long jobs with a progress bar, and cancels them on Ctrl-C. If Ctrl-C has ended the scan
/// already, the jobs go on, and only a second Ctrl-C stops them by ending the program.
class CancellableJobs {
 public:
  template <typename Job>
  auto run(const Job& job) {
    ProgressBar bar;
    return job([&](std::string_view stage, double share) {
      if (was_cancelled()) throw Error("cancelled.");
      bar.update(stage, share);
    });
  }

  [[nodiscard]] bool was_cancelled() const { return interrupts_.stop_requested() && !ended_scan_; }

 private:
  std::stop_token interrupts_ = catch_interrupts();
  bool ended_scan_ = interrupts_.stop_requested();
};

/// What joining and meshing have made.
struct SweepProducts {
  std::optional<JoinedSweep> joined;
  std::optional<Mesh> mesh;
  bool failed = false;
  bool cancelled = false;
};

SweepProducts make_products(const Sweep& sweep, const SweepSettings& settings,
                            const SweepFiles& files) {
  const bool wants_mesh = std::ranges::any_of(files.out, [&](const std::filesystem::path& path) {
    return product_for(path, files) == SweepProduct::mesh;
  });
  SweepProducts products;
  CancellableJobs jobs;
  try {
    const JoinedSweep& joined = products.joined.emplace(
        jobs.run([&](const Progress& progress) { return sweep.join(settings, progress); }));
    print_message(describe_joining(sweep, joined));
    if (!wants_mesh) return products;
    print_message(describe_mesh(products.mesh.emplace(jobs.run(
        [&](const Progress& progress) { return make_mesh(joined.cloud, settings, progress); }))));
  } catch (const std::bad_alloc&) {
    print_message("there is not enough memory. Give a coarser --resolution, or fewer --frames.");
    products.failed = true;
  } catch (const Error& error) {
    print_message(error.what());
    products.failed = true;
    products.cancelled = jobs.was_cancelled();
  }
  return products;
}

/// Writes the files of a job, and reports each.
class ProductWriter {
 public:
  /// The products of a job that is not `complete` replace no file.
  ProductWriter(const SweepFiles& files, bool complete) : files_(files), complete_(complete) {}

  /// Calls `save` with the path, or with another if the file there must be kept.
  template <typename Save>
  void write(const std::filesystem::path& path, const Save& save) {
    const bool keeps_older = !complete_ && is_nonempty_file(path);
    const std::filesystem::path used =
        keeps_older ? unused_path_beside(path, "partial", files_) : path;
    try {
      save(used);
      print_message(keeps_older ? fmt::format("wrote {}, and left the older {} as it was.",
                                              used.string(), path.string())
                                : fmt::format("wrote {}.", used.string()));
      wrote_elsewhere = wrote_elsewhere || keeps_older;
    } catch (const Error& error) {
      print_message(error.what());
      failed = true;
    }
  }

  bool failed = false;
  bool wrote_elsewhere = false;

 private:
  const SweepFiles& files_;
  bool complete_;
};

void write_products(const SweepProducts& products, const SweepFiles& files, bool was_live,
                    ProductWriter& writer) {
  if (!products.joined || (products.cancelled && !was_live)) return;
  const auto save_points = [&](const auto& path) { save_cloud(products.joined->cloud, path); };
  bool has_cloud = false;
  for (const std::filesystem::path& path : files.out) {
    if (product_for(path, files) == SweepProduct::cloud) {
      writer.write(path, save_points);
      has_cloud = true;
    } else if (products.mesh) {
      writer.write(path, [&](const auto& used) { save_mesh(*products.mesh, used); });
    }
  }
  if (products.mesh || has_cloud || !was_live) return;
  writer.write(unused_cloud_path("cloud", files), save_points);
}

int run_sweep(PipelineOptions options, const SweepRequest& request) {
  const SweepFiles& files = request.files;
  const std::vector<SweepRun> runs = runs_of(request, options);
  check_sweep_files(files, runs, options);
  if (files.saved_rig) options = with_starting_rig(*files.saved_rig, options);

  const ScannedSweep scanned = scan_with_progress(runs, options, files);
  const RunsOutcome& outcome = scanned.outcome;
  if (outcome.failure) print_message(*outcome.failure);
  if (outcome.cut_short)
    print_message("the scan was cut short, so the result has only what was scanned until then.");
  Rig rig = outcome.rig;
  for (const auto& apply : request.settings) apply(rig.sweep);
  const SweepProducts products = make_products(scanned.sweep, rig.sweep, files);

  const bool complete = !outcome.cut_short && !products.failed;
  ProductWriter writer(files, complete);
  write_products(products, files, !scanned.backups.empty(), writer);
  for (const std::filesystem::path& backup : scanned.backups) {
    std::error_code ignored;
    if (products.failed || writer.failed) {
      print_message(
          fmt::format("the points are kept as they were measured in {}.", backup.string()));
    } else {
      std::filesystem::remove(backup, ignored);
    }
  }
  if (files.saved_rig) {
    if (!complete || !products.joined || !products.joined->report.turntable)
      throw Error(
          fmt::format("{} is not saved, since the turntable was not refined on a whole scan.",
                      files.saved_rig->string()));
    rig.motion.turntable = products.joined->report.turntable;
    writer.write(*files.saved_rig, [&](const auto& path) { save_rig(rig, path); });
  }
  // A script must not take an older file for this job's.
  const bool failed = outcome.failure || scanned.has_faults || products.failed || writer.failed ||
                      writer.wrote_elsewhere;
  return failed ? 1 : 0;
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
        "normals in metres to a .ply file. Repeatable.",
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
        "The spacing of the mesh's vertices. Takes mm, cm, m or in. Default: auto, which chooses "
        "it from the points.",
        override_setting(request, &SweepSettings::resolution_m, parse_resolution_m)}});
}

}  // namespace

Command sweep_command() {
  const auto options = make_pipeline_options();
  const auto request = std::make_shared<SweepRequest>();
  Command command{
      .name = "sweep",
      .summary = "Joins scans from a turntable, a belt or an arm into a point cloud or a mesh.",
      .examples = {"rangeline sweep sim:turntable --out part.stl",
                   "rangeline sweep 0 --rig rig.yaml --out part.stl --record part.mkv",
                   "rangeline sweep left=run1/ right=run2/ --rig rig.yaml --out bust.stl --out "
                   "bust.ply",
                   "rangeline sweep arm.mkv --rig rig.yaml --poses flange.csv --out part.ply"},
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
