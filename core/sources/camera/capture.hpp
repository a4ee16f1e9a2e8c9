#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/sources/camera/device.hpp"
#include "core/sources/camera/modes.hpp"
#include "core/sources/live_source.hpp"

namespace rangeline::v4l2 {

/// One of the driver's buffers, copied out.
struct Shot {
  std::uint32_t sequence = 0;  ///< The driver's count, which wraps.
  LiveSource::Clock::time_point taken;
  LiveSource::Clock::time_point arrival;
  std::optional<LiveSource::Picture> picture;
  std::string damage;  ///< Why there is no picture.
};

/// A device that is set to a mode and has its buffers mapped. Closing the device ends streaming.
class Capture {
 public:
  /// Claims the device. Throws Error, as all calls do.
  Capture(Device device, const CameraSettings& wanted, FramePool pool);

  void start();
  /// The next buffer, if one comes in time. It goes straight back to the driver, so no consumer
  /// can starve it.
  std::optional<Shot> grab(std::chrono::milliseconds timeout);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const CameraMode& mode() const { return delivery_.mode; }

 private:
  void copy_picture(std::span<const std::uint8_t> bytes, Shot& shot) const;

  Device device_;
  Delivery delivery_;
  FramePool pool_;
  std::vector<std::span<const std::uint8_t>> buffers_;
};

}  // namespace rangeline::v4l2
