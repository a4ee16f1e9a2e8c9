#include <fmt/format.h>

#include <condition_variable>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"

namespace rangeline {
namespace {

void tell_if_uncalibrated(const Result& first, const PipelineOptions& options) {
  if (first.setup->rig.calibrated()) return;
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

std::string progress_note(const Statistics& statistics, bool live, const Outputs& outputs) {
  std::string note = fmt::format("{:.0f} frames/s", statistics.frames_per_s);
  if (live) {
    note += fmt::format(", {} dropped, {} damaged, age {:.0f} ms", statistics.source.dropped,
                        statistics.source.damaged, statistics.age_ms);
  }
  const auto recording = outputs.recording();
  return recording ? note + "; recorded " + to_text(*recording) : note;
}

/// Holds each result of a file back until its time has come. An interrupt ends the wait.
class Pace {
 public:
  void wait_for(const Stamp& stamp) {
    // Time that was lost, as to compiling the kernels, is not made up for.
    due_ = std::max(due_ + (stamp.time - last_time_.value_or(stamp.time)),
                    Clock::now() - std::chrono::milliseconds(50));
    last_time_ = stamp.time;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, catch_interrupts(), due_, [] { return false; });
  }

 private:
  Clock::time_point due_;
  std::optional<std::chrono::microseconds> last_time_;
};

}  // namespace

bool range_all(Pipeline& pipeline, const PipelineOptions& options, Outputs& outputs,
               bool show_progress, bool paced) {
  Pace pace;
  const SourceInfo source = pipeline.source().info();
  ProgressBar progress("frames", frames_to_come(source, options.frames));
  std::int64_t frames = 0;
  try {
    while (const std::optional<Result> result = pipeline.next()) {
      if (++frames == 1) tell_if_uncalibrated(*result, options);
      if (paced) pace.wait_for(result->scan.stamp);
      outputs.write(*result);
      if (outputs.reader_left() || !outputs.any_open()) return true;
      if (show_progress && progress.due())
        progress.update(frames, progress_note(pipeline.statistics(), source.live, outputs));
    }
  } catch (const Error& error) {
    if (frames == 0) throw;
    tell(error.what());
    return false;
  }
  // A live source loses a frame now and then; a file that does is not all there.
  const bool skipped = !source.live && pipeline.statistics().source.damaged > 0;
  if (frames == 0 && !source.live && !catch_interrupts().stop_requested()) {
    throw Error(skipped
                    ? "no frame of " + source.name + " could be ranged"
                    : fmt::format("{} ends before frame {}", source.name, options.frames.first));
  }
  return !skipped;
}

}  // namespace rangeline
