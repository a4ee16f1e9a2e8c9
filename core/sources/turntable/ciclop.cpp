// Drives the controller of a Ciclop scanner with the G-code of its Horus firmware.

#include "core/sources/turntable/ciclop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace rangeline {

Ciclop::Ciclop(const SerialLine& line, const StrobePlan& plan, const Warn& warn)
    : device_(line.device) {
  SerialPorts ports;
  port_ = ports.open_answering_port(line);
  await_startup();
  // The watchdog gets the motor as one more wire, so that it switches that off too.
  SerialLine motor = line;
  motor.on_text = "M17\n";
  motor.off_text = "M18\n";
  std::unique_ptr<LaserWire> motor_wire = ports.open_wire(motor);
  lasers_ = std::make_unique<LaserSwitch>(plan.wires, plan.wanted, warn, std::move(ports),
                                          std::move(motor_wire));
}

Ciclop::~Ciclop() {
  if (unconfirmed_turn_) await_answer(port_->get(), turn_timeout_);
}

void Ciclop::await_startup() {
  // Opening the port resets an Arduino. It is then deaf for up to two seconds, and sends a banner.
  // A controller that is not reset answers the first command.
  constexpr std::chrono::milliseconds longest_reset(2500);
  // A command that was sent just before the banner may be answered within this time.
  constexpr std::chrono::milliseconds longest_late_answer(50);
  constexpr int most_attempts = 5;
  const int port = port_->get();
  const std::string laser_off = "M70 T1";
  GcodeAnswer answer;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const bool was_silent = answer.error == ETIMEDOUT;
    if (const int error = write_to_port(port, laser_off + '\n')) require_ok({error}, laser_off);
    answer = await_answer(port, longest_reset);
    if (answer.error == ETIMEDOUT && was_silent) {
      throw Error(fmt::format(
          "nothing answers on {}, so the table cannot be turned.\nCheck that this is the Ciclop's "
          "port, that it runs the Horus firmware, and its rate: 115200 baud, or DEVICE@19200 over "
          "Bluetooth.",
          device_));
    }
    if (answer.error != 0) continue;
    if (attempt > 0) await_answer(port, longest_late_answer);
    read_unasked_lines(port);
    // A controller need not list its settings, but it must not restart meanwhile.
    send("$$");
    answer = await_answer(port, gcode_answer_timeout,
                          [this](std::string_view line) { take_setting(line); });
    if (answer.error != ECONNRESET) return;
  }
  require_ok(answer, laser_off);
}

/// A line is such as "$100=8.889 (x, step/deg)".
void Ciclop::take_setting(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return;
  const std::string_view key = line.substr(0, equals);
  double value = 0;
  std::from_chars(line.data() + equals + 1, line.data() + line.size(), value);
  constexpr double least_value = 0.1;
  if (!std::isfinite(value) || value < least_value) return;
  // The value is printed with three decimals, but a revolution has a whole number of microsteps.
  if (key == "$100") microsteps_per_deg_ = std::round(value * 360) / 360;
  if (key == "$110") speed_deg_per_s_ = std::min(speed_deg_per_s_, value);
  if (key == "$120") acceleration_deg_per_s2_ = value;
}

void Ciclop::hold_table() {
  // The feed rate is given only here. A reset erases it, and the firmware then refuses to turn.
  for (const std::string& command : {fmt::format("G1 F{:g}", speed_deg_per_s_), std::string("M17")})
    require_ok(ask(command, gcode_answer_timeout), command);
  const GcodeAnswer answer = ask("G50", gcode_answer_timeout);
  turn_ends_ = Clock::now();
  if (answer.error != EPROTO) return require_ok(answer, "G50");
  // Firmware 0.1 cannot set its angle to 0, so the table goes there. If the controller was not
  // reset, it may still be where the last run ended.
  constexpr double farthest_deg = 720;
  require_ok(ask("G1 X0", gcode_answer_timeout + duration_of_turn(farthest_deg)), "G1 X0");
  turn_ends_ = Clock::now();
}

void Ciclop::start_turn(double angle_deg) {
  const std::chrono::milliseconds duration = duration_of_turn(std::abs(angle_deg - angle_deg_));
  std::string command = fmt::format("G1 X{:.4f}", angle_deg);
  send(command);
  unconfirmed_turn_ = std::move(command);
  angle_deg_ = angle_deg;
  turn_ends_ = Clock::now() + duration;
  turn_timeout_ = gcode_answer_timeout + 2 * duration;
}

Clock::time_point Ciclop::finish_turn() {
  const std::optional<std::string> command = std::exchange(unconfirmed_turn_, std::nullopt);
  if (!command) return turn_ends_;
  require_ok(await_answer(port_->get(), turn_timeout_), *command);
  return std::max(turn_ends_, Clock::now());
}

GcodeAnswer Ciclop::ask(const std::string& command, std::chrono::milliseconds timeout) {
  send(command);
  return await_answer(port_->get(), timeout);
}

void Ciclop::send(const std::string& command) {
  require_ok(read_unasked_lines(port_->get()), command);
  require_ok({write_to_port(port_->get(), command + '\n')}, command);
}

void Ciclop::require_ok(const GcodeAnswer& answer, std::string_view command) const {
  if (answer.error == 0) return;
  throw Error(fmt::format(
      "the controller on {} has failed at the command {}: {}. Check its cable and its power.",
      device_, in_quotes(command), describe(answer)));
}

std::chrono::milliseconds Ciclop::duration_of_turn(double turn_deg) const {
  // The speed rises and falls at a constant rate. A short turn ends before it reaches full speed.
  const double top_speed_deg_per_s =
      std::min(speed_deg_per_s_, std::sqrt(turn_deg * acceleration_deg_per_s2_));
  if (top_speed_deg_per_s <= 0) return {};
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(
      turn_deg / top_speed_deg_per_s + top_speed_deg_per_s / acceleration_deg_per_s2_));
}

}  // namespace rangeline
