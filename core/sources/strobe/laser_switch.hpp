#pragma once

#include <sys/types.h>

#include <memory>
#include <vector>

#include "core/files/descriptor.hpp"
#include "core/interfaces/frame_source.hpp"
#include "core/sources/strobe/laser_wire.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

/// An open wire, and the lasers that it switches.
struct WiredLasers {
  std::unique_ptr<LaserWire> wire;
  LaserSet lasers;
};

/// A fail-safe switch for a rig's lasers: they all go off unless set() is called at least once a
/// second.
///
/// A forked process, the watchdog, does all the switching on commands from this process. It
/// switches the lasers off when no command has come for a second, and when its socket closes. So it
/// does not matter how this process ends or stops: no signal handler is needed, and kill -9 is
/// covered too. A laser can stay on only if both processes are killed at once.
class LaserSwitch {
 public:
  /// Opens `wires`, of which there is one for each laser, and starts the watchdog. Throws Error.
  /// Lasers that are not `allowed` are switched off and stay so. `warn` is called if a laser cannot
  /// be switched off at the end.
  ///
  /// `ports` has those that are open already. `motor`, if it is given, is never switched on here.
  /// It is switched off after the lasers, at the end and after a failure, but not during a pause.
  LaserSwitch(const std::vector<Wire>& wires, LaserSet allowed, Warn warn, SerialPorts ports = {},
              std::unique_ptr<LaserWire> motor = nullptr);
  LaserSwitch(const LaserSwitch&) = delete;
  LaserSwitch& operator=(const LaserSwitch&) = delete;
  /// Switches the lasers off, and waits for the watchdog to exit.
  ~LaserSwitch();

  /// Switches the other lasers off, and then these on. Call it for every frame, even if nothing
  /// changes. Throws Error if switching fails.
  void set(LaserSet on);

 private:
  std::vector<WiredLasers> wires_;
  LaserSet allowed_;
  Warn warn_;
  Descriptor socket_;
  pid_t watchdog_ = 0;
};

/// Returns how many LaserSwitches in this process could not switch their laser off when they were
/// destroyed. A destructor cannot throw, so the code that ends a run must check this.
int lasers_not_switched_off();

}  // namespace rangeline
