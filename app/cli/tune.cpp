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

/// A few frames of one size, spread over a file or over a live source's first second or two.
std::vector<Shot> sample_shots(Pipeline& pipeline, const FrameRange& range) {
  constexpr std::int64_t wanted = 8;
  const SourceInfo source = pipeline.source().info();
  const std::int64_t count =
      std::min(source.frame_count.value_or(range.first + 5 * wanted), range.end) - range.first;
  const std::int64_t samples = std::min(wanted, count);
  std::vector<Shot> shots;
  for (std::int64_t i = 0; i < samples; ++i) {
    // The middle of each stretch, which also gives a camera's exposure time to settle.
    const std::int64_t position = range.first + (2 * i + 1) * count / (2 * samples);
    if (position <= pipeline.position()) continue;
    pipeline.seek(position);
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
  const std::vector<Shot> shots = sample_shots(pipeline, options.frames);
  const SharedSetup setup = pipeline.setup();
  Rig rig = setup->rig;
  try {
    const Tuning tuning = tune(shots, rig, setup->background, options.device);
    rig.settings = tuning.settings;
    tell(tuning.summary);
  } catch (const Error& failure) {
    throw Error(
        fmt::format("cannot tune on {}: {}", pipeline.source().info().name, failure.what()));
  }
  save_rig(rig, out);
  const std::string changes = changes_as_options(setup->rig.settings, rig.settings);
  tell(fmt::format("saved {}{}{}", out.string(),
                   changes.empty() ? ", whose settings were right." : " with", changes));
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
                   "The rig to write. Without --rig, one that is there is the starting "
                   "point, and keeps its calibration.",
                   store(*out), Arity::one}},
      .run = [options, out] { return run_tune(starting_from(*out, *options), *out); }};
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
