#pragma once

#include <linux/videodev2.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "core/sources/camera/cameras.hpp"

namespace rangeline::testing {

/// This rate is so low that a pause on a busy test machine is never mistaken for a stalled camera.
inline constexpr double never_stalling_frames_per_s = 0.02;

/// The properties and quirks of a FakeCamera.
struct FakeHardware {
  std::vector<CameraMode> modes{{"yuyv", {32, 8}, never_stalling_frames_per_s}};
  std::uint32_t padding_bytes = 0;  ///< Added to the end of each row.
  std::uint32_t colorspace = V4L2_COLORSPACE_SRGB;
  std::uint32_t quantization = V4L2_QUANTIZATION_DEFAULT;
  std::uint32_t first_sequence = 0;
  std::string model = "Fake Cam";
  std::uint32_t more_capabilities = 0;
  std::uint32_t failing_control = 0;  ///< The id of a control whose query fails with EPIPE.
  bool forgets_controls = false;      ///< Resets the controls when streaming starts.
};

struct FakeFrame {
  std::span<const std::uint8_t> bytes;
  std::uint32_t skipped = 0;  ///< Frames that the driver lost before this one.
  bool corrupt = false;
  std::optional<std::chrono::steady_clock::time_point> taken;
};

/// Imitates a kernel with one USB webcam: a node for pictures, a second node for metadata, udev's
/// links, and controls that behave as uvcvideo's do. Frames come only when the test sends them.
class FakeCamera final : public SystemCalls {
 public:
  static constexpr const char* link = "/dev/v4l/by-id/usb-Fake_Cam-video-index0";

  explicit FakeCamera(FakeHardware hardware = {});

  /// Waits until the camera is streaming, fills a buffer, and waits until that buffer is queued
  /// again.
  void send(const FakeFrame& frame);
  /// Fills a buffer without waiting, as hardware does. If no buffer is queued, the frame is lost
  /// and the result is false.
  bool expose(const FakeFrame& frame);

  void unplug();
  /// Makes the camera appear as /dev/video`node_number`, with its controls at their defaults.
  void plug_in(int node_number, const std::string& model = FakeHardware().model);
  void refuse_opening(int error_number);

  [[nodiscard]] int control(std::uint32_t id) const;
  [[nodiscard]] int streams_started() const;
  [[nodiscard]] int open_files() const;

  std::unique_ptr<DeviceFile> open(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  std::string resolve(const std::string& path) override;

 private:
  class File;
  static constexpr const char* metadata_link = "/dev/v4l/by-id/usb-Fake_Cam-video-index1";

  [[nodiscard]] std::string node(int index) const;

  FakeHardware hardware_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<int> node_number_ = 0;
  /// Counts the unplugs. A file that was opened before the last one fails with ENODEV.
  int unplug_count_ = 0;
  int open_error_ = 0;
  int open_files_ = 0;
  int streams_started_ = 0;
  std::map<std::uint32_t, int> controls_;
  File* owner_ = nullptr;  ///< The open file that has allocated the buffers.
};

}  // namespace rangeline::testing
