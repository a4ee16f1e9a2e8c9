#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/sources/strobe/gcode.hpp"
#include "core/sources/strobe/laser_switch.hpp"
#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {

/// The controller of a Ciclop scanner, which switches its lasers and turns its table.
/// docs/ciclop.md lists the commands.
///
/// Each command must be answered with "ok" before the next is sent. Every function throws an Error
/// if it is not, or if the controller has restarted and so lost the table's angle. The watchdog of
/// a LaserSwitch switches the lasers and the motor off, however this process ends.
class Ciclop {
 public:
  /// Opens the port of `line`, waits for the controller to start, and reads its settings. The
  /// plan's lasers and the motor are then off.
  Ciclop(const SerialLine& line, const StrobePlan& plan, const Warn& warn);
  Ciclop(const Ciclop&) = delete;
  Ciclop& operator=(const Ciclop&) = delete;
  /// Waits for the end of a turn, and switches the lasers and the motor off.
  ~Ciclop();

  /// It is empty if the controller does not list its settings.
  [[nodiscard]] std::optional<double> microsteps_per_deg() const { return microsteps_per_deg_; }

  /// As LaserSwitch::set(). It must not be called between start_turn() and finish_turn().
  void switch_lasers(LaserSet on) { lasers_->set(on); }

  /// Powers the motor, and makes the table's angle 0.
  void hold_table();
  /// Starts to turn the table to this angle, and returns at once. The lasers must be off.
  void start_turn(double angle_deg);
  /// Waits for the controller to confirm the last turn. Some controllers do so before the turn is
  /// over, so this returns the moment from which the motor is sure to stand.
  Clock::time_point finish_turn();

 private:
  /// Waits for a controller that may be starting, and reads its settings.
  void await_startup();
  void take_setting(std::string_view line);
  /// Sends a command, and returns its answer. `timeout` is how long that may take.
  GcodeAnswer ask(const std::string& command, std::chrono::milliseconds timeout);
  void send(const std::string& command);
  void require_ok(const GcodeAnswer& answer, std::string_view command) const;
  /// Returns how long the motor takes for a turn, from rest to rest.
  [[nodiscard]] std::chrono::milliseconds duration_of_turn(double turn_deg) const;

  std::string device_;
  std::shared_ptr<const Descriptor> port_;
  std::unique_ptr<LaserSwitch> lasers_;
  std::optional<double> microsteps_per_deg_;
  /// These two start as the firmware's defaults.
  double speed_deg_per_s_ = 180;
  double acceleration_deg_per_s2_ = 180;
  double angle_deg_ = 0;
  std::optional<std::string> unconfirmed_turn_;  ///< The command whose answer is still to come.
  std::chrono::milliseconds turn_timeout_{0};
  Clock::time_point turn_ends_;
};

}  // namespace rangeline
