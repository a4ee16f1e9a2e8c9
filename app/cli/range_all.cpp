#include "app/cli/range_all.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>

#include "app/cli/console.hpp"
#include "app/cli/signals.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

void warn_if_uncalibrated(const Result& first, const PipelineOptions& options) {
  if (first.setup->rig.calibrated()) return;
  const char* const lack = first.setup->rig.lasers.empty() ? " has no laser_plane or angular model"
                                                           : " gives its lasers no planes";
  const std::string cause =
      options.rig_file ? options.rig_file->string() + lack : "there is no rig";
  print_message(
      cause +
      ", so these are pixel positions only. For distances, make one with 'rangeline calibrate' "
      "and pass it as --rig.");
}

/// The number of frames that will be ranged, or nothing if the source has no known end.
std::optional<std::int64_t> expected_frame_count(const SourceInfo& source,
                                                 const FrameRange& range) {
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

/// Plays a file in real time, by delaying each result until its time stamp is due. Ctrl-C ends the
/// wait.
class PlaybackTimer {
 public:
  void wait_for(const Stamp& stamp) {
    // After a delay, such as compiling the kernels, playback catches up by at most `max_catch_up`.
    due_ = std::max(due_ + (stamp.time - last_time_.value_or(stamp.time)),
                    Clock::now() - max_catch_up);
    last_time_ = stamp.time;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, catch_interrupts(), due_, [] { return false; });
  }

 private:
  static constexpr std::chrono::milliseconds max_catch_up{50};

  Clock::time_point due_;
  std::optional<std::chrono::microseconds> last_time_;
};

}  // namespace

void count_lines(const Scan& scan, std::vector<LaserCounts>& lasers) {
  if (scan.stamp.fault == FrameFault::missing) return;
  for (const ScanPart& part : scan.parts) {
    const auto known = std::ranges::find(lasers, part.laser, &LaserCounts::name);
    LaserCounts& counts =
        known != lasers.end() ? *known : lasers.emplace_back(LaserCounts{part.laser});
    counts.lines += std::ssize(*part.lines);
    counts.points +=
        std::ranges::count_if(std::span(scan.points).subspan(part.first, part.lines->size()),
                              [](const Point& point) { return !std::isnan(point.u_px); });
    counts.contested_lines += part.contested_lines;
  }
}

RunOutcome range_all(CommandPipeline& command, Outputs& outputs, bool show_progress,
                     bool real_time) {
  Pipeline& pipeline = command.pipeline();
  const PipelineOptions& options = command.options();
  const bool has_outputs = outputs.any_open();
  // A run that only feeds the page is there to be watched.
  real_time |= !pipeline.source().info().live && (command.simulates_camera() || !has_outputs);
  PlaybackTimer playback;
  const SourceInfo source = pipeline.source().info();
  ProgressBar progress("frames", expected_frame_count(source, options.frames));
  std::int64_t frames = 0;
  RunOutcome run;
  try {
    while (std::optional<Result> result = pipeline.next()) {
      if (real_time) playback.wait_for(result->scan.stamp);
      // The page needs every picture, so its pipeline also gives scans that the outputs leave out.
      if (!result->lacks_pose || result->scan.guard || options.keeps_scans_without_pose) {
        if (++frames == 1) warn_if_uncalibrated(*result, options);
        outputs.write(*result);
        count_lines(result->scan, run.lasers);
      }
      command.show(std::move(*result));
      if (outputs.reader_left() || (has_outputs && !outputs.any_open())) return run;
      if (show_progress && progress.due())
        progress.update(frames, progress_note(pipeline.statistics(), source.live, outputs));
    }
  } catch (const Error& error) {
    if (frames == 0) throw;
    print_message(error.what());
    run.complete = false;
    return run;
  }
  // It is normal for a live source to lose a frame, but a damaged frame in a file makes the result
  // incomplete.
  const bool skipped = !source.live && pipeline.statistics().source.damaged > 0;
  if (frames == 0 && !source.live && !catch_interrupts().stop_requested()) {
    if (pipeline.statistics().without_pose > 0) {
      throw Error("no frame of " + source.name +
                  " has a pose. Check that the poses cover its frames or times.");
    }
    throw Error(skipped
                    ? "no frame of " + source.name + " could be ranged"
                    : fmt::format("{} ends before frame {}", source.name, options.frames.first));
  }
  run.complete = !skipped;
  return run;
}

}  // namespace rangeline
