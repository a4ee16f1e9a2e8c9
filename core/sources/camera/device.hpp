#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/sources/camera/system_calls.hpp"
#include "rangeline/error.hpp"

namespace rangeline::v4l2 {

/// Thrown for a V4L2 node that gives no pictures, such as a webcam's metadata node, an output or a
/// codec.
class NotACamera : public Error {
 public:
  using Error::Error;
};

/// An open V4L2 node that can stream pictures.
class Device {
 public:
  /// Opens `path`, or throws an Error with advice. Messages refer to the device as `name`.
  Device(SystemCalls& system, const std::string& path, std::string name);

  /// Performs an ioctl. Returns 0 or the errno.
  template <typename Argument>
  int attempt(unsigned long request, Argument& argument) const {
    return file_->ioctl(request, &argument);
  }
  /// Performs an ioctl, and throws Error if it fails. In the message, `purpose` follows "cannot".
  template <typename Argument>
  void require(unsigned long request, Argument& argument, std::string_view purpose) const {
    if (const int error = attempt(request, argument)) fail(error, purpose);
  }
  /// Throws an Error that explains an errno and, for the common ones, says what to do.
  [[noreturn]] void fail(int error, std::string_view purpose) const;

  [[nodiscard]] DeviceFile& file() const { return *file_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] const std::string& driver() const { return driver_; }
  /// Returns whether the driver has only V4L2's multi-planar API, as is common on a system-on-chip.
  [[nodiscard]] bool multiplanar() const { return multiplanar_; }
  [[nodiscard]] std::uint32_t buffer_type() const;
  /// Returns whether the node is one stage of a system-on-chip's image pipeline. Such a node gives
  /// no frames until all stages have been linked.
  [[nodiscard]] bool needs_pipeline() const { return needs_pipeline_; }

 private:
  std::string name_;
  std::unique_ptr<DeviceFile> file_;
  std::string model_;
  std::string driver_;
  bool multiplanar_ = false;
  bool needs_pipeline_ = false;
};

/// In a message, this follows the name of a node for which needs_pipeline() is true.
inline constexpr std::string_view pipeline_advice =
    "is a stage of a chip's image pipeline, and not a camera by itself. Pipe the camera's stream "
    "in: 'rpicam-vid -t 0 --codec mjpeg -o - | rangeline scan -'. docs/raspberry-pi.md has the "
    "other ways.";

/// Returns the text in one of V4L2's fixed-size character arrays.
template <typename Char, std::size_t size>
std::string text_of(const Char (&field)[size]) {
  const std::string whole(field, field + size);
  return whole.substr(0, whole.find('\0'));
}

/// Returns a path to `node` that survives replugging: udev's link by serial number, or else its
/// link by port. Returns `node` if there is neither.
std::string stable_path(SystemCalls& system, const std::string& node);

}  // namespace rangeline::v4l2
