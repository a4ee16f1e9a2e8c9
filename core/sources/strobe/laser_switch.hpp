#pragma once

#include <sys/types.h>

#include <memory>

#include "core/files/descriptor.hpp"
#include "core/sources/strobe/laser_wire.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

/// A fail-safe switch: the laser goes off unless set() is called at least once a second.
///
/// A forked process, the watchdog, does all the switching on commands from this process. It
/// switches the laser off when no command has come for a second, and when its socket closes. So it
/// does not matter how this process ends or stops: no signal handler is needed, and kill -9 is
/// covered too. The laser can stay on only if both processes are killed at once.
class LaserSwitch {
 public:
  /// Starts the watchdog, or throws Error. `warn` is called if the laser cannot be switched off at
  /// the end.
  LaserSwitch(std::unique_ptr<LaserWire> wire, Warn warn);
  LaserSwitch(const LaserSwitch&) = delete;
  LaserSwitch& operator=(const LaserSwitch&) = delete;
  /// Switches the laser off, and waits for the watchdog to exit.
  ~LaserSwitch();

  /// Call it for every frame, even if the state does not change. Throws Error if switching fails.
  void set(bool on);

 private:
  std::unique_ptr<LaserWire> wire_;
  Warn warn_;
  Descriptor socket_;
  pid_t watchdog_ = 0;
};

/// Returns how many LaserSwitches in this process could not switch their laser off when they were
/// destroyed. A destructor cannot throw, so the code that ends a run must check this.
int lasers_not_switched_off();

}  // namespace rangeline
