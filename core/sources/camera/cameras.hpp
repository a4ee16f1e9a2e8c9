#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/interfaces/frame_source.hpp"
#include "core/sources/camera/system_calls.hpp"
#include "rangeline/controls.hpp"

namespace rangeline {

struct CameraMode {
  std::string pixel_format;  ///< As CameraSettings::pixel_format takes it.
  Size size;
  double frames_per_s = 0;  ///< 0 where the driver does not tell.
  friend bool operator==(const CameraMode&, const CameraMode&) = default;
};

/// "1280x720 mjpeg at 30 frames/s"
inline std::string to_text(const CameraMode& mode) {
  return mode_text(mode.size, mode.pixel_format, mode.frames_per_s);
}

struct CameraInfo {
  std::string path;  ///< The name to open it by: one that survives replugging, if there is one.
  std::string node;  ///< "/dev/video0"
  std::string name;
  std::string driver;
  std::vector<CameraMode> modes;  ///< Those that rangeline can read.
  std::vector<Control> controls;
  std::optional<std::string> problem;  ///< Why it cannot be used, and the way out.
  bool needs_pipeline = false;  ///< It stands for all stages of image pipelines, and is no camera.
};

/// Each camera once, in the order of its node's number. It disturbs no camera that is in use.
std::vector<CameraInfo> list_cameras(SystemCalls& system = linux_system_calls());

/// Whether a SOURCE names a camera: a bare number, /dev/video*, /dev/v4l/*, or a link to one.
bool is_camera_name(std::string_view name);

/// The path that a camera's name stands for: "0" is /dev/video0.
std::string camera_path(const std::string& name);

/// Starts capturing. Throws an Error that says what to do if the camera is missing, busy or
/// forbidden; once it is open, a camera that is lost is waited for.
std::unique_ptr<FrameSource> open_camera(const std::string& name, const SourceOptions& options,
                                         SystemCalls& system = linux_system_calls());

}  // namespace rangeline
