#pragma once

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <bitset>
#include <chrono>
#include <cmath>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/files/descriptor.hpp"

namespace rangeline::testing {

/// How a FakeCiclop differs from version 0.2 of the Horus firmware.
struct CiclopQuirks {
  enum class Failure { none, silence, error, restart };
  /// It has no banner and no settings, and says "ok" to a turn as soon as that starts.
  bool only_says_ok = false;
  bool lacks_g50 = false;  ///< As version 0.1.
  double start_deg = 0;    ///< The controller's angle when the port is opened.
  Failure failure = Failure::none;
  std::string failing_command;  ///< The failure comes at the first command that starts with this.
};

/// A Ciclop's controller on a pseudo-terminal, with 3200 microsteps to a revolution. It misses the
/// first command, as an Arduino does that is reset when its port opens.
class FakeCiclop {
 public:
  struct State {
    std::bitset<2> lasers;
    bool motor = false;
    bool is_turning = false;
    int microsteps = 0;  ///< Where the table is, or is turning to.
    [[nodiscard]] bool is_off() const { return lasers.none() && !motor; }
  };
  static constexpr double microsteps_per_deg = 3200.0 / 360;

  explicit FakeCiclop(CiclopQuirks quirks = {})
      : quirks_(std::move(quirks)),
        thread_([this](const std::stop_token& stop) { listen(stop); }) {}

  [[nodiscard]] const std::string& port() const { return port_; }

  [[nodiscard]] State state() const {
    const std::scoped_lock lock(mutex_);
    State state = state_;
    state.is_turning = std::chrono::steady_clock::now() < turn_ends_;
    return state;
  }

  /// Returns the commands so far that start with this text.
  [[nodiscard]] std::vector<std::string> heard(const std::string& start = "") const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> commands = commands_;
    std::erase_if(commands,
                  [&](const std::string& command) { return !command.starts_with(start); });
    return commands;
  }

 private:
  static constexpr const char* banner = "\r\nHorus 0.2 ['$' for help]\r\n";

  void listen(const std::stop_token& stop) {
    // While this stays open, poll() waits instead of reporting a hang-up.
    const Descriptor other_end(::open(port_.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    std::string line;
    while (!stop.stop_requested()) {
      pollfd readable{.fd = terminal_.get(), .events = POLLIN};
      ::poll(&readable, 1, 20);
      for (char byte = 0; ::read(terminal_.get(), &byte, 1) == 1;) {
        if (byte != '\n') {
          line += byte;
          continue;
        }
        const std::string answer = obey(std::exchange(line, {}));
        if (!quirks_.only_says_ok) std::this_thread::sleep_until(turn_ends_);
        std::ignore = ::write(terminal_.get(), answer.data(), answer.size());
      }
    }
  }

  /// Returns the answer.
  std::string obey(const std::string& command) {
    using Failure = CiclopQuirks::Failure;
    const std::scoped_lock lock(mutex_);
    commands_.push_back(command);
    if (commands_.size() == 1 && !quirks_.only_says_ok) return banner;
    const Failure failure = command.starts_with(quirks_.failing_command)
                                ? std::exchange(quirks_.failure, Failure::none)
                                : Failure::none;
    is_silent_ = is_silent_ || failure == Failure::silence;
    if (failure == Failure::error) return "error: Bad number format\r\n";
    if (failure == Failure::restart) {
      state_ = {.microsteps = state_.microsteps};
      speed_deg_per_s_ = 0;
      return banner;
    }
    const std::string answer = execute(command);
    return is_silent_ ? "" : answer;
  }

  std::string execute(const std::string& command) {
    if (command == "$$" && !quirks_.only_says_ok) {
      return "$0=10 (step pulse, usec)\r\n$100=8.889 (x, step/deg)\r\n$110=180.000 (x max rate, "
             "deg/sec)\r\n$120=100000.000 (x accel, deg/sec^2)\r\nok\r\n";
    }
    if (command == "M17" || command == "M18") {
      state_.motor = command == "M17";
    } else if (command.starts_with("M70 T") || command.starts_with("M71 T")) {
      state_.lasers.set(command.back() - '1', command[2] == '1');
    } else if (command == "G50" && !quirks_.lacks_g50) {
      zero_microsteps_ = state_.microsteps;
    } else if (command.starts_with("G1 F")) {
      speed_deg_per_s_ = std::stod(command.substr(4));
    } else if (command.starts_with("G1 X")) {
      if (speed_deg_per_s_ == 0) return "error: Undefined feed rate\r\n";
      turn_to(std::stod(command.substr(4)));
    } else if (!quirks_.only_says_ok) {
      return "error: Unsupported command\r\n";
    }
    return "ok\r\n";
  }

  void turn_to(double angle_deg) {
    const int target =
        zero_microsteps_ + static_cast<int>(std::lround(angle_deg * microsteps_per_deg));
    const double turn_deg = std::abs(target - state_.microsteps) / microsteps_per_deg;
    // A controller that lists no settings is expected to accelerate at 180 degrees/s².
    const std::chrono::duration<double> duration(
        quirks_.only_says_ok ? 2 * std::sqrt(turn_deg / 180) : turn_deg / speed_deg_per_s_);
    turn_ends_ =
        std::chrono::steady_clock::now() + std::chrono::floor<std::chrono::milliseconds>(duration);
    state_.microsteps = target;
  }

  CiclopQuirks quirks_;
  Descriptor terminal_{::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
  std::string port_ = ::unlockpt(terminal_.get()) == 0 ? ::ptsname(terminal_.get()) : "";
  mutable std::mutex mutex_;
  State state_;
  int zero_microsteps_ = -static_cast<int>(quirks_.start_deg * microsteps_per_deg);
  double speed_deg_per_s_ = 0;
  std::chrono::steady_clock::time_point turn_ends_;
  bool is_silent_ = false;
  std::vector<std::string> commands_;
  std::jthread thread_;
};

}  // namespace rangeline::testing
