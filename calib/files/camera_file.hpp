#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/warn.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// A lens that another program, or an earlier calibration, has measured.
struct CameraFile {
  std::string origin;
  Lens lens;
  std::optional<Size> size;

  /// The lens, or a Refusal if it was not measured on pictures of this size.
  [[nodiscard]] const Lens& lens_for(Size picture) const;
};

/// Reads the files of ROS, OpenCV and Kalibr, and rigs: YAML, JSON or XML, as decode_text() gives
/// it. Errors name `origin` and the key.
CameraFile parse_camera_file(const std::string& text, std::string_view origin, const Warn& warn);

CameraFile load_camera_file(const std::filesystem::path& path, const Warn& warn);

}  // namespace rangeline::calib
