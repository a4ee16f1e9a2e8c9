#include "core/sources/strobe/gcode.hpp"

#include <poll.h>

#include <algorithm>
#include <optional>

#include "core/base/text.hpp"
#include "core/files/descriptor.hpp"

namespace rangeline {
namespace {

/// Returns the value of GcodeAnswer::error that a line stands for, or nothing if it is no answer.
std::optional<int> meaning_of_line(std::string_view line) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return line.starts_with(word); });
  };
  if (starts_with_any({"ok", "OK"})) return 0;
  if (starts_with_any({"error", "Error", "ERROR", "ALARM"})) return EPROTO;
  // A reset may garble the first bytes of the banner, which is "Horus 0.2 ['$' for help]".
  if (starts_with_any({"Horus", "Grbl"}) || line.ends_with("for help]")) return ECONNRESET;
  return std::nullopt;
}

/// Reads one byte, so that nothing after an answer is consumed. Returns 0 or the errno.
int read_byte_until(int port, std::chrono::steady_clock::time_point deadline, char& byte) {
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd readable{.fd = port, .events = POLLIN};
    if (::poll(&readable, 1, std::max(static_cast<int>(left.count()), 0)) == 0) return ETIMEDOUT;
    const ssize_t count = ::read(port, &byte, 1);
    if (count > 0) return 0;
    if (count == 0 || (readable.revents & (POLLHUP | POLLERR)) != 0) return EIO;
    if (errno != EINTR && errno != EAGAIN) return errno;
  }
}

}  // namespace

std::string describe(const GcodeAnswer& answer) {
  const std::string_view line = answer.line.data();
  switch (answer.error) {
    case EPROTO:
      return line.empty() ? "it has answered with an error" : "it has answered " + in_quotes(line);
    case ECONNRESET: return "it has restarted, as after a dip in its power";
    case ETIMEDOUT: return "it does not answer";
    default: return errno_text(answer.error);
  }
}

int write_to_port(int port, std::string_view text) {
  constexpr int write_timeout_ms = 1000;
  while (!text.empty()) {
    pollfd writable{.fd = port, .events = POLLOUT};
    if (::poll(&writable, 1, write_timeout_ms) == 0) return ETIMEDOUT;
    const ssize_t count = ::write(port, text.data(), text.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return errno;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return 0;
}

GcodeAnswer await_answer(int port, std::chrono::milliseconds timeout,
                         const std::function<void(std::string_view)>& on_other_line) {
  // Bytes that are waiting are read even after the deadline. This limit ends the wait for a device
  // that never stops sending.
  constexpr int most_bytes = 1 << 14;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  GcodeAnswer answer;
  std::size_t length = 0;
  for (int count = 0; count < most_bytes; ++count) {
    char byte = 0;
    if (const int error = read_byte_until(port, deadline, byte)) return {error};
    if (byte != '\n') {
      if (byte >= ' ' && byte <= '~' && length + 1 < answer.line.size())
        answer.line[length++] = byte;
      continue;
    }
    answer.line[length] = '\0';
    const std::string_view line(answer.line.data(), std::exchange(length, 0));
    if (const std::optional<int> error = meaning_of_line(line)) return {*error, answer.line};
    if (on_other_line) on_other_line(line);
  }
  return {ETIMEDOUT};
}

GcodeAnswer read_unasked_lines(int port) {
  constexpr int most_lines = 256;
  GcodeAnswer first_trouble;
  for (int count = 0; count < most_lines; ++count) {
    const GcodeAnswer answer = await_answer(port, {});
    if (answer.error == ETIMEDOUT) break;
    if (first_trouble.error == 0) first_trouble = answer;
  }
  return first_trouble;
}

}  // namespace rangeline
