#include <filesystem>

#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/files/picture.hpp"
#include "core/recording/replay.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/frame_source.hpp"
#include "core/sources/picture_source.hpp"
#include "core/sources/sim_source.hpp"
#include "core/sources/stream_source.hpp"
#include "core/sources/video_source.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// What a file holds decides, not its ending.
std::unique_ptr<FrameSource> open_file(const std::string& name, const SourceOptions& options) {
  const std::string start = read_file_start(name, 32);
  if (is_picture(start) && is_meant_as_picture(name)) return open_pictures({name}, options);
  if (is_recording(name)) return open_recording(name, options);
  return open_video(name, options);
}

void require_pictures(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::error_code error;
    if (std::filesystem::is_directory(name, error) || is_meant_as_picture(name)) continue;
    if (error) throw Error(concat("cannot read ", name, ": ", error.message()));
    throw Error(
        concat(name, " is not a picture. Give pictures only, or one source of another kind."));
  }
}

}  // namespace

std::unique_ptr<FrameSource> open_frame_source(const std::vector<std::string>& names,
                                               const SourceOptions& options) {
  if (names.empty()) throw Error("no source was given");
  const std::string& name = names[0];
  std::error_code error;
  if (names.size() == 1) {
    if (is_sim_source(name)) return open_sim_source(name, options);
    if (is_camera_name(name)) return open_camera(name, options);
    if (is_stream_name(name) || std::filesystem::is_fifo(name, error))
      return open_stream(name, options);
    if (!std::filesystem::is_directory(name, error)) return open_file(name, options);
  }
  require_pictures(names);
  return open_pictures(names, options);
}

CameraSettings camera_request(const Rig& rig) {
  CameraSettings camera = rig.camera;
  if (!camera.size) camera.size = rig.image_size;
  return camera;
}

std::unique_ptr<Source> open_source(const std::string& name, const Rig& rig,
                                    const FramePool& pool) {
  return open_frame_source({name}, {.camera = camera_request(rig), .pool = pool});
}

}  // namespace rangeline
