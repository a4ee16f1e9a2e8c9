#include "app/model/status_line.hpp"

#include <fmt/core.h>

#include "app/model/actions.hpp"

namespace rangeline::ui {
namespace {

std::string_view source_kind_label(const SourceInfo& source) {
  if (source.kind == SourceKind::camera) return "Camera";
  if (source.kind == SourceKind::simulator) return "Simulator";
  if (source.kind == SourceKind::recording) return "Recording";
  if (source.kind == SourceKind::images) return "Pictures";
  return source.live ? "Stream" : "Video";
}

StatusItem frame_count_item(std::int64_t count, std::string_view what, std::string help) {
  return {fmt::format("{} {} {}", count, count == 1 ? "frame" : "frames", what), std::move(help),
          count > 0};
}

StatusItem device_item(const Session& session) {
  std::string help =
      "Ranging runs on the OpenCL device " + session.player()->pipeline().device_name() + ".";
  if (const Inspection* shown = session.shown(); shown != nullptr && !shown->stage_times.empty()) {
    help += "\n\nThe detector's stages took these times on a recent frame:";
    for (const StageTime& time : shown->stage_times)
      help += fmt::format("\n{}  {:.2f} ms", time.stage, time.ms);
  }
  return {session.ranges_on_gpu() ? "on the GPU" : "on the CPU", help};
}

}  // namespace

StatusLine status_line_of(const Session& session, const Statistics& statistics) {
  const SourceInfo& source = session.source();
  StatusLine status;
  status.source = {fmt::format("{}: {}{}{}", source_kind_label(source), short_source_name(session),
                               source.mode.empty() ? "" : ", ", source.mode),
                   source.name + "\nThe Source tab changes the source and its mode."};

  std::vector<StatusItem>& figures = status.figures;
  if (session.ranging_problem()) {
    figures.push_back({"not ranging", *session.ranging_problem(), true});
  } else if (!session.playback().playing) {
    figures.push_back({"paused", "Press Space to play."});
  } else if (statistics.frames > 1) {
    figures.push_back({fmt::format("{:.1f} frames/s", statistics.frames_per_s),
                       "The rate at which frames are being ranged."});
    // A file's frames are read ahead of time, so their delay would mean nothing.
    if (source.live) {
      figures.push_back({fmt::format("delay {:.0f} ms", statistics.age_ms),
                         "The time from a frame's arrival in this program to its ranges. The "
                         "camera's own delay comes on top."});
    }
  }
  figures.push_back(frame_count_item(
      statistics.source.dropped, "dropped",
      "A live source drops a frame if a newer one arrives before ranging is ready for it."));
  if (statistics.source.damaged > 0) {
    figures.push_back(frame_count_item(statistics.source.damaged, "damaged",
                                       "These frames could not be read, and were skipped."));
  }
  if (statistics.without_pose > 0) {
    figures.push_back(frame_count_item(
        statistics.without_pose, "without a pose",
        "The poses have none for these frames, so their points have no place in the fixed frame."));
  }
  figures.push_back(device_item(session));
  return status;
}

}  // namespace rangeline::ui
