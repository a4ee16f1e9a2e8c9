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
  std::string pixel_format;  ///< A name that CameraSettings::pixel_format accepts.
  Size size;
  double frames_per_s = 0;  ///< 0 if the driver does not report it.
  friend bool operator==(const CameraMode&, const CameraMode&) = default;
};

/// Returns a text such as "1280x720 mjpeg at 30 frames/s".
inline std::string to_text(const CameraMode& mode) {
  return mode_text(mode.size, mode.pixel_format, mode.frames_per_s);
}

/// Describes a camera for `rangeline devices`.
struct CameraInfo {
  std::string path;  ///< The path to open. If possible, it is one that survives replugging.
  std::string node;  ///< The device node, such as "/dev/video0".
  std::string name;
  std::string driver;
  std::vector<CameraMode> modes;  ///< Only the modes that rangeline can read.
  std::vector<Control> controls;
  /// Why the camera cannot be used, and what to do about it.
  std::optional<std::string> problem;
  /// The node is a stage of a system-on-chip's image pipeline, and not a camera. One entry stands
  /// for all such nodes.
  bool needs_pipeline = false;
};

/// Lists each camera once, in the order of the node numbers. Cameras that are in use are not
/// disturbed.
std::vector<CameraInfo> list_cameras(SystemCalls& system = linux_system_calls());

/// Returns whether a source's name means a camera: a bare number, /dev/video*, /dev/v4l/*, or a
/// link to a video node.
bool is_camera_name(std::string_view name);

/// Turns a camera's number into its node, so that "0" becomes /dev/video0. Paths are unchanged.
std::string camera_path(const std::string& name);

/// Opens a camera and starts capturing. Throws an Error with advice if the camera is missing or
/// busy, or if permission is denied. If the camera is lost later, the source waits for it to
/// return.
std::unique_ptr<FrameSource> open_camera(const std::string& name, const SourceOptions& options,
                                         SystemCalls& system = linux_system_calls());

}  // namespace rangeline
