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

enum class Ending { complete, reader_left, failed };

void tell_if_uncalibrated(const Rig& rig, const PipelineOptions& options) {
  if (rig.calibrated()) return;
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

/// Rows that scroll by on the terminal are progress enough.
bool rows_show_on_terminal(const SinkOptions& sinks) {
  return (sinks.files.empty() || sinks.format || sinks.summary) && ::isatty(STDOUT_FILENO) == 1;
}

/// False once the recording has ended early; finishing the recorder then fails the run. A live
/// source is ranged on, since a robot must not go blind because its disk is full.
bool record(Recorder& recorder, const Result& result, bool live) {
  try {
    recorder.write(result);
    return true;
  } catch (const Error& error) {
    if (live) tell(std::string(error.what()) + " Ranging goes on.");
    return false;
  }
}

/// Throws Error only if not one frame was ranged: then no older file is to be replaced.
Ending range_all(Pipeline& pipeline, const PipelineOptions& options, Sink& sinks,
                 Recorder* recorder, bool show_progress) {
  const SourceInfo source = pipeline.source().info();
  ProgressBar progress("frames", frames_to_come(source, options.frames));
  std::int64_t frames = 0;
  try {
    while (const std::optional<Result> result = pipeline.next()) {
      if (recorder != nullptr && !record(*recorder, *result, source.live)) {
        if (!source.live) break;
        recorder = nullptr;
      }
      sinks.write(*result);
      if (++frames == 1) tell_if_uncalibrated(result->setup->rig, options);
      if (show_progress && progress.due()) {
        progress.update(frames, progress_note(pipeline.statistics(), source.live, recorder));
      }
    }
  } catch (const ClosedPipe&) {
    return Ending::reader_left;
  } catch (const Error& error) {
    if (frames == 0) throw;
    tell(error.what());
    return Ending::failed;
  }
  // A live source loses a frame now and then; a file that does is not all there.
  const bool skipped = !source.live && pipeline.statistics().source.damaged > 0;
  if (frames == 0 && !source.live && !catch_interrupts().stop_requested()) {
    throw Error(skipped
                    ? "no frame of " + source.name + " could be ranged"
                    : fmt::format("{} ends before frame {}", source.name, options.frames.first));
  }
  return skipped ? Ending::failed : Ending::complete;
}

int run_scan(const PipelineOptions& options, OutputOptions outputs) {
  check_outputs(options, outputs);
  Pipeline pipeline(options);
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { pipeline.stop(); });
  const SourceInfo source = pipeline.source().info();
  if (source.live) tell(source.name + " delivers " + source.mode + ".");

  check_sinks_suit(outputs.sinks, pipeline.setup()->rig);
  outputs.sinks.live = source.live;
  const std::unique_ptr<Sink> sinks = open_sinks(outputs.sinks, tell);
  std::unique_ptr<Recorder> recorder;
  if (outputs.recording) {
    recorder = std::make_unique<Recorder>(
        *outputs.recording, source, RecorderOptions{.overwrite = outputs.force, .warn = tell});
  }
  Ending ending =
      range_all(pipeline, options, *sinks, recorder.get(), !rows_show_on_terminal(outputs.sinks));
  const Statistics statistics = pipeline.statistics();
  try {
    sinks->finish();
  } catch (const ClosedPipe&) {
    if (ending == Ending::complete) ending = Ending::reader_left;
  }
  if (recorder) {
    recorder->finish();
    tell("recorded " + outputs.recording->string() + ": " + to_text(recorder->status()) + ".");
  }
  if (ending != Ending::reader_left) tell(summarise(statistics, source, pipeline.device_name()));
  return ending == Ending::failed ? 1 : 0;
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
  command.add(output_options(outputs));
  command.add(pipeline_options(options));
  return command;
}

}  // namespace rangeline
