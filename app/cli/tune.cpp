#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "core/engine/tune.hpp"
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
std::string changes_as_options(const Settings& before, const Settings& after) {
  std::string text;
  for (const SettingSpec& spec : setting_specs()) {
    if (spec.get(before) != spec.get(after))
      text += fmt::format(" --{} {}", spec.name, spec.get(after));
  }
  return text;
}

int run_tune(const PipelineOptions& options, const std::filesystem::path& out) {
  Pipeline pipeline(options);
  const std::vector<Shot> shots = shots_for_tuning(pipeline, options.frames);
  const SharedSetup setup = pipeline.setup();
  Rig rig = setup->rig;
  try {
    const Tuning tuning = tune(shots, rig, setup->background, options.device);
    rig.settings = tuning.settings;
    print_message(tuning.summary);
  } catch (const Error& failure) {
    throw Error(
        fmt::format("cannot tune on {}: {}", pipeline.source().info().name, failure.what()));
  }
  save_rig(rig, out);
  const std::string changes = changes_as_options(setup->rig.settings, rig.settings);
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
                   "rangeline tune clip.mp4 --rig calibrated.yaml --out tuned.yaml"},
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
