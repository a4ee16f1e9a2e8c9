#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/media/stream_reader.hpp"
#include "core/sources/camera/device.hpp"
#include "core/sources/camera/modes.hpp"

namespace rangeline::v4l2 {

/// A copy of one buffer that the driver has filled.
struct CapturedBuffer {
  std::uint32_t sequence = 0;  ///< The driver's frame count, which wraps.
  Clock::time_point taken;     ///< The driver's timestamp, or `arrival` if that is unusable.
  Clock::time_point arrival;   ///< When this program dequeued the buffer.
  std::optional<RawPicture> picture;
  std::string damage;  ///< The reason, if there is no picture.
};

/// Streams frames from a V4L2 device through memory-mapped buffers. Streaming ends when the object
/// is destroyed. All of its functions may throw Error.
class Capture {
 public:
  /// Sets the mode that is closest to `wanted` and allocates buffers, which claims the device.
  Capture(Device device, const CameraSettings& wanted, FramePool pool);

  void start();
  /// Returns a copy of the next buffer, or nothing if none is filled within `timeout`. The buffer
  /// goes straight back to the driver, so a slow consumer cannot make the driver run out of
  /// buffers.
  std::optional<CapturedBuffer> grab(std::chrono::milliseconds timeout);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const CameraMode& mode() const { return active_mode_.mode; }

 private:
  void copy_picture(std::span<const std::uint8_t> bytes, CapturedBuffer& captured) const;

  Device device_;
  ActiveMode active_mode_;
  FramePool pool_;
  std::vector<std::span<const std::uint8_t>> buffers_;
};

}  // namespace rangeline::v4l2
