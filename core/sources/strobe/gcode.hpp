#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <string_view>

/// Sends lines to a G-code controller on a serial port, and reads its answers. The watchdog of a
/// LaserSwitch does so in a forked process, so only describe() may allocate memory.
namespace rangeline {

/// A controller that is not moving its motor must answer within this time.
inline constexpr std::chrono::milliseconds gcode_answer_timeout(2000);

struct GcodeAnswer {
  /// 0 for "ok", EPROTO for an error or an alarm, ECONNRESET for the banner that follows a reset,
  /// ETIMEDOUT for no answer, or else the errno of a failed port.
  int error = 0;
  std::array<char, 96> line{};  ///< The start of the controller's line, with a null after it.
};

/// Says in a phrase what went wrong, as in "it does not answer".
std::string describe(const GcodeAnswer& answer);

/// Writes all of the text. Returns 0 or the errno.
int write_to_port(int port, std::string_view text);

/// Waits for the next answer. Other lines, such as a list of settings, go to `on_other_line`.
GcodeAnswer await_answer(int port, std::chrono::milliseconds timeout,
                         const std::function<void(std::string_view)>& on_other_line = {});

/// Reads whatever the controller has sent unasked, so that none of it is taken for the answer to
/// the next command. Returns the first error or banner in it, and otherwise "ok".
GcodeAnswer read_unasked_lines(int port);

}  // namespace rangeline
