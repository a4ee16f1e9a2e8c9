#pragma once

#include <memory>

#include "core/settings/lighting.hpp"

namespace rangeline {

/// A serial port or a GPIO line that switches a laser. A LaserSwitch calls it in a forked process,
/// where only async-signal-safe calls may be made.
class LaserWire {
 public:
  virtual ~LaserWire() = default;
  /// Returns 0 or the errno.
  virtual int set(bool on) noexcept = 0;
  /// Waits until the last order has left this machine. Returns 0 or the errno.
  virtual int flush() noexcept { return 0; }
  /// The only file descriptor that those calls use.
  [[nodiscard]] virtual int descriptor() const = 0;
};

/// Each starts with the laser off, or throws an Error that says what to do.
std::unique_ptr<LaserWire> open_wire(const SerialLine& line);
std::unique_ptr<LaserWire> open_wire(const GpioLine& line);

}  // namespace rangeline
