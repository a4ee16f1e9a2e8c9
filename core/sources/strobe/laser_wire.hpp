#pragma once

#include <memory>
#include <vector>

#include "core/files/descriptor.hpp"
#include "core/settings/lighting.hpp"

namespace rangeline {

/// A serial port or a GPIO line that switches a laser. A LaserSwitch uses it in a forked process,
/// so its functions may make only async-signal-safe calls.
class LaserWire {
 public:
  virtual ~LaserWire() = default;
  /// Switches the laser on or off. Returns 0 or the errno.
  virtual int set(bool on) noexcept = 0;
  /// Waits until the last command has been transmitted. Returns 0 or the errno.
  virtual int flush() noexcept { return 0; }
  /// Returns the only file descriptor that set() and flush() use.
  [[nodiscard]] virtual int descriptor() const = 0;
};

/// Opens a line with the laser off, or throws an Error that says what to do.
std::unique_ptr<LaserWire> open_wire(const GpioLine& line);

/// Opens wires on serial ports. A port can be opened only once, so wires on one port share it. It
/// stays open for as long as any of them exists.
class SerialPorts {
 public:
  /// Opens a wire with the laser off, or throws an Error that says what to do.
  std::unique_ptr<LaserWire> open_wire(const SerialLine& line);
  /// Opens the port of a G-code controller, before any wire on it. Those wires then wait for the
  /// answer to each text, and fail as GcodeAnswer::error says. Throws Error.
  std::shared_ptr<const Descriptor> open_answering_port(const SerialLine& line);

  struct Port;

 private:
  std::vector<std::shared_ptr<Port>> ports_;
};

}  // namespace rangeline
