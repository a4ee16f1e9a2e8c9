#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace rangeline {

/// An open device node, which is closed on destruction. Several threads may call it at once.
class DeviceFile {
 public:
  virtual ~DeviceFile() = default;

  /// Returns 0 or the errno. The node is non-blocking, so this never waits for a frame.
  [[nodiscard]] virtual int ioctl(unsigned long request, void* argument) = 0;
  /// Waits until a buffer is ready or the device has failed. Returns false on a timeout.
  virtual bool poll(std::chrono::milliseconds timeout) = 0;
  /// Maps a driver's buffer for reading, until the file closes. Throws std::system_error.
  virtual std::span<const std::uint8_t> map(std::size_t offset, std::size_t size_bytes) = 0;
};

/// Everything that the camera code needs from the kernel. Tests replace it with a fake camera.
class SystemCalls {
 public:
  virtual ~SystemCalls() = default;

  /// Opens a device node, or throws std::system_error.
  virtual std::unique_ptr<DeviceFile> open(const std::string& path) = 0;
  /// Returns the paths of a folder's entries, or none if the folder does not exist.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  /// Follows the symbolic links in a path. A path that does not exist is returned unchanged.
  virtual std::string resolve(const std::string& path) = 0;
};

/// Returns the implementation that calls the real kernel.
SystemCalls& linux_system_calls();

}  // namespace rangeline
