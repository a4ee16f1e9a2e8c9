#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/run_report.hpp"
#include "app/cli/saved_rig.hpp"
#include "app/cli/shared_options.hpp"
#include "core/base/text.hpp"
#include "core/engine/tune.hpp"
#include "core/rig/laser_changes.hpp"
#include "core/rig/lasers.hpp"
#include "core/settings/setting_table.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {
namespace {

/// Returns a few shots of the same size, spread over a file or over a live source's first frames.
std::vector<Shot> shots_for_tuning(Pipeline& pipeline, const FrameRange& range) {
  constexpr std::int64_t wanted = 8;
  constexpr std::int64_t live_frames = 5 * wanted;
  const SourceInfo source = pipeline.source().info();
  const std::int64_t count =
      std::min(source.frame_count.value_or(range.first + live_frames), range.end) - range.first;
  const std::int64_t samples = std::min(wanted, count);
  std::vector<Shot> shots;
  for (std::int64_t i = 0; i < samples; ++i) {
    // Take the middle frame of each equal part, which also gives a camera's exposure time to
    // settle.
    const std::int64_t position = range.first + (2 * i + 1) * count / (2 * samples);
    if (position <= pipeline.position()) continue;
    pipeline.seek(position);
    // A live source ignores seek(), so its frames are read until the position is reached.
    std::optional<Result> result = pipeline.next();
    while (result && pipeline.position() < position) result = pipeline.next();
    if (!result) break;
    if (shots.empty() || result->shot.lit.size() == shots[0].lit.size())
      shots.push_back(result->shot);
  }
  if (shots.empty()) throw Error(source.name + " gave no frame to tune on");
  return shots;
}

/// The settings that changed, as the options that would set them.
std::string changes_as_options(const Rig& before, const Rig& after) {
  std::string text;
  for (std::size_t i = 0; i < after.laser_count(); ++i) {
    const Settings old = before.of_laser(i).settings;
    const Settings tuned = after.of_laser(i).settings;
    for (const SettingSpec& spec : setting_specs()) {
      if (spec.get(old) == spec.get(tuned)) continue;
      text += after.lasers.empty() ? fmt::format(" --{} {}", spec.name, spec.get(tuned))
                                   : fmt::format(" --set {}.{}={}", after.lasers[i].name, spec.name,
                                                 spec.get(tuned));
    }
  }
  return text;
}

/// Returns the rig with each laser's tuned settings, and prints what was found. Throws Error unless
/// every laser was found.
Rig tuned_rig(std::span<const Shot> shots, const Setup& setup, std::string_view device) {
  Rig rig = setup.rig;
  const std::vector<LaserTuning> outcomes = tune_lasers(shots, rig, setup.background, device);
  std::vector<std::string> summaries;
  std::vector<std::string> failures;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const auto& [tuning, failure] = outcomes[i];
    const std::string subject = message_prefix_of_laser(rig, i);
    if (!tuning) {
      failures.push_back(subject + failure);
      continue;
    }
    summaries.push_back(subject + tuning->summary);
    set_laser_settings(rig, i, tuning->settings);
  }
  if (!failures.empty()) throw Error(fmt::to_string(fmt::join(failures, "\n")));
  std::ranges::for_each(summaries, print_message);
  return rig;
}

int run_tune(const PipelineOptions& options, const std::filesystem::path& out) {
  // Tuning needs no poses, and must not lose the frames that have none.
  PipelineOptions reading = options;
  reading.keeps_scans_without_pose = true;
  Pipeline pipeline(reading);
  const std::vector<Shot> shots = shots_for_tuning(pipeline, options.frames);
  const SharedSetup setup = pipeline.setup();
  const Rig rig = in_context("cannot tune on " + pipeline.source().info().name,
                             [&] { return tuned_rig(shots, *setup, options.device); });
  save_rig(fit_for_saving(with_all_lasers(rig, pipeline, options), options.sources, options), out);
  const std::string changes = changes_as_options(setup->rig, rig);
  print_message(fmt::format("saved {}{}{}", out.string(),
                            changes.empty() ? ". Its settings needed no change." : " with",
                            changes));
  return 0;
}

}  // namespace

Command tune_command() {
  const auto options = make_pipeline_options();
  const auto out = std::make_shared<std::filesystem::path>();
  Command command{
      .name = "tune",
      .summary =
          "Finds the laser's colour, shape, direction, widths and thresholds, and saves them.",
      .examples = {"rangeline tune /dev/video0 --out rig.yaml",
                   "rangeline tune clip.mp4 --rig calibrated.yaml --out tuned.yaml",
                   "rangeline tune left-on.png --only left --out rig.yaml"},
      .options = {source_argument(options, true),
                  {"--out", "RIG",
                   "The rig file to write. Without --rig, an existing file is the starting point, "
                   "and keeps its calibration.",
                   store(*out), Arity::one}},
      .run = [options, out] { return run_tune(with_starting_rig(*out, *options), *out); }};
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
