#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/output_options.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "core/files/atomic_file.hpp"
#include "core/pipeline/pipeline.hpp"
#include "core/recording/recorder.hpp"
#include "core/sinks/open_sinks.hpp"

namespace rangeline {
namespace {

void introduce(const Pipeline& pipeline, const PipelineOptions& options) {
  const SourceInfo source = pipeline.source().info();
  if (source.live) tell(source.name + " delivers " + source.mode + ".");
  if (pipeline.setup()->rig.calibrated()) return;
  const std::string cause =
      options.rig_file ? options.rig_file->string() + " has no laser_plane or angular model"
                       : "there is no rig";
  tell(cause +
       ", so these are pixel positions only. For distances, make one with 'rangeline calibrate' "
       "and pass it as --rig.");
}

std::optional<std::int64_t> frames_to_come(const SourceInfo& source, const FrameRange& range) {
  const std::int64_t end = std::min(source.frame_count.value_or(range.end), range.end);
  return end == FrameRange{}.end ? std::nullopt : std::optional(end - range.first);
}

std::string progress_note(const Statistics& statistics, bool live, const Recorder* recorder) {
  std::string note = fmt::format("{:.0f} frames/s", statistics.frames_per_s);
  if (live) {
    note += fmt::format(", {} dropped, {} damaged, age {:.0f} ms", statistics.source.dropped,
                        statistics.source.damaged, statistics.age_ms);
  }
  return recorder != nullptr ? note + "; recorded " + to_text(recorder->status()) : note;
}

void range_all(Pipeline& pipeline, Sink& sinks, Recorder* recorder, ProgressBar* progress) {
  const bool live = pipeline.source().info().live;
  while (const std::optional<Result> result = pipeline.next()) {
    if (recorder != nullptr) recorder->write(*result);
    sinks.write(*result);
    if (progress == nullptr || !progress->due()) continue;
    const Statistics statistics = pipeline.statistics();
    progress->update(statistics.frames, progress_note(statistics, live, recorder));
  }
}

int run_scan(const PipelineOptions& options, const OutputOptions& outputs) {
  check_outputs(options, outputs);
  Pipeline pipeline(options);
  const SourceInfo source = pipeline.source().info();
  check_sinks_suit(outputs.sinks, pipeline.setup()->rig);
  SinkOptions sink_options = outputs.sinks;
  sink_options.live = source.live;
  const std::unique_ptr<Sink> sinks = open_sinks(sink_options, tell);
  std::unique_ptr<Recorder> recorder;
  if (outputs.recording) {
    recorder = std::make_unique<Recorder>(
        *outputs.recording, source, RecorderOptions{.overwrite = outputs.force, .warn = tell});
  }
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { pipeline.stop(); });
  introduce(pipeline, options);

  // Rows that scroll by on the terminal are progress enough.
  const bool prints = outputs.sinks.files.empty() || outputs.sinks.format || outputs.sinks.summary;
  std::unique_ptr<ProgressBar> progress;
  if (!prints || ::isatty(STDOUT_FILENO) == 0) {
    progress = std::make_unique<ProgressBar>("frames", frames_to_come(source, options.frames));
  }
  bool failed = false;
  bool reader_left = false;
  try {
    range_all(pipeline, *sinks, recorder.get(), progress.get());
  } catch (const ClosedPipe&) {
    reader_left = true;
  } catch (const Error& error) {
    // What was ranged before a failure is kept, but an empty result replaces no older file.
    if (pipeline.statistics().frames == 0) throw;
    tell(error.what());
    failed = true;
  }
  progress.reset();
  const Statistics statistics = pipeline.statistics();
  const bool skipped = !source.live && statistics.source.damaged > 0;
  if (statistics.frames == 0 && !source.live && !catch_interrupts().stop_requested()) {
    throw Error(skipped
                    ? "no frame of " + source.name + " could be ranged"
                    : fmt::format("{} ends before frame {}", source.name, options.frames.first));
  }
  sinks->finish();
  if (recorder) recorder->finish();

  if (!reader_left) tell(summarise(statistics, source, pipeline.device_name()));
  if (recorder) {
    tell("recorded " + outputs.recording->string() + ": " + to_text(recorder->status()) + ".");
  }
  return failed || skipped ? 1 : 0;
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
                   "rangeline scan sim --frames 10 --format jsonl"},
      .options = {source_argument(options, true)},
      .run = [options, outputs] { return run_scan(*options, *outputs); }};
  add_options(command, output_options(outputs));
  add_options(command, pipeline_options(options));
  return command;
}

}  // namespace rangeline
