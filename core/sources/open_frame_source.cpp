// Decides what kind of source a name means, opens it, and wraps it in the stages that the options
// need: the strobe, exposure control, and the reporting of missing frames.

#include <fmt/format.h>

#include "core/files/input_file.hpp"
#include "core/interfaces/frame_source.hpp"
#include "core/media/file_kind.hpp"
#include "core/media/stream_reader.hpp"
#include "core/media/video_file.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/camera/focus_lock.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Opens a single file as a picture, a recording or a video, according to its content.
std::unique_ptr<FrameSource> open_file(const std::string& name, const SourceOptions& options) {
  constexpr std::size_t longest_frame_bytes = 4 << 20;
  if (holds_picture(name) && is_meant_as_picture(name) &&
      !is_animation(read_file_start(name, longest_frame_bytes)))
    return open_pictures({name}, options);
  if (is_recording(name)) return open_recording(name, options);
  return read_ahead(read_video(name, options), options.warn);
}

/// Throws an Error unless every name is a picture or a folder.
void require_pictures(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::error_code error;
    if (std::filesystem::is_directory(name, error) || is_meant_as_picture(name)) continue;
    if (error && !is_url(name))
      throw Error(fmt::format("cannot read {}: {}", name, error.message()));
    if (std::filesystem::is_regular_file(name, error))
      refuse_unsupported_kind(read_file_start(name, 4096), name);
    throw Error(
        fmt::format("{} is not a picture. Give pictures only, or one source of another kind.",
                    without_secrets(name)));
  }
}

/// Opens the source itself, without any wrapping stage.
std::unique_ptr<FrameSource> open_bare_source(const std::vector<std::string>& names,
                                              const SourceOptions& options) {
  if (names.empty()) throw Error("no source was given");
  const std::string& name = names[0];
  std::error_code error;
  if (names.size() == 1) {
    if (is_sim_source(name)) return open_sim_source(name, options);
    if (is_camera_name(name)) return open_camera(name, options);
    if (is_stream_name(name) && is_recording(file_behind(name)))
      return open_recording(file_behind(name), options);
    if (is_stream_name(name) || std::filesystem::is_fifo(name, error))
      return open_stream(name, options);
    if (!std::filesystem::is_directory(name, error)) return open_file(name, options);
  }
  require_pictures(names);
  return open_pictures(names, options);
}

/// Only a source whose frames are being taken now may switch a laser: playing back a file must
/// never do so.
StrobeTarget strobe_target_of(const SourceInfo& source, const std::string& name) {
  if (source.kind == SourceKind::simulator) return StrobeTarget::simulator;
  std::error_code ignored;
  return source.live && !std::filesystem::is_regular_file(file_behind(name), ignored)
             ? StrobeTarget::live
             : StrobeTarget::file;
}

/// Adds the stage that groups the frames of blinking lasers into shots, if the options need one.
std::unique_ptr<FrameSource> with_strobe(std::unique_ptr<FrameSource> source,
                                         const std::vector<std::string>& names,
                                         const SourceOptions& options) {
  const SourceInfo info = source->info();
  if (info.strobed) return source;
  const StrobePlan plan = plan_strobe(options, source->setup(), strobe_target_of(info, names[0]));
  if (plan.kind == StrobePlan::Kind::steady) return source;
  if (plan.kind == StrobePlan::Kind::together || info.kind != SourceKind::images)
    return strobed(std::move(source), plan, options);
  // The source has given the warnings about its folders already.
  const auto listed = list_pictures(names, [](const std::string&) {});
  const auto sorted = in_order_of_cycles(listed, plan.lasers);
  if (sorted != listed) source = open_pictures({sorted.begin(), sorted.end()}, options);
  return strobed(std::move(source), plan, options, steps_named_by(sorted, plan.lasers));
}

}  // namespace

std::filesystem::path file_behind(const std::string& name) {
  constexpr std::string_view scheme = "file://";
  return name == "-" ? "/dev/stdin" : name.starts_with(scheme) ? name.substr(scheme.size()) : name;
}

std::unique_ptr<FrameSource> open_frame_source(const std::vector<std::string>& names,
                                               const SourceOptions& options) {
  std::unique_ptr<FrameSource> source = open_bare_source(names, options);
  if (options.fixed_geometry && source->controls() != nullptr)
    hold_focus(*source->controls(), options.warn);
  source = with_strobe(std::move(source), names, options);
  source = with_exposure_control(std::move(source), exposure_of(options.camera), options.warn);
  return reporting_missing_frames(std::move(source), options.guarded);
}

}  // namespace rangeline
