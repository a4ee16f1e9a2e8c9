#include "core/sources/strobe/laser_switch.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <optional>
#include <span>
#include <sstream>

namespace rangeline {
namespace {

enum class WatchdogCommand : char { off, on, quit };

/// The watchdog switches the laser off if it gets no command for this long.
constexpr int command_timeout_ms = 1000;
/// The name does not contain "rangeline", so that killing the program by name spares the watchdog.
constexpr std::string_view watchdog_name = "laser-off";

std::atomic<int> failed_switch_offs = 0;

/// Returns the memory that holds this process's command line, or an empty span if /proc does not
/// say where it is.
std::span<char> command_line_memory() {
  constexpr int first_field_after_name = 3;
  constexpr int arg_start_field = 48;  // As proc(5) numbers them.
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status);
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string skipped;
  for (int field = first_field_after_name; field < arg_start_field; ++field) fields >> skipped;
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  if (!(fields >> start >> end) || end <= start) return {};
  return {reinterpret_cast<char*>(start), end - start};  // NOLINT(performance-no-int-to-ptr)
}

/// Gives the forked watchdog its own session and name, and closes all files except `kept_files`. It
/// would otherwise keep the parent's pipes, locks and cameras open.
void detach_from_parent(std::array<int, 2> kept_files, int file_limit,
                        std::span<char> command_line) {
  ::setsid();
  ::prctl(PR_SET_NAME, watchdog_name.data());
  std::ranges::fill(command_line, '\0');
  if (command_line.size() > watchdog_name.size())
    std::ranges::copy(watchdog_name, command_line.begin());
  const int last_kept = std::ranges::max(kept_files);
  const int end = ::close_range(last_kept + 1, ~0U, 0) == 0 ? last_kept : file_limit;
  for (int file = 0; file < end; ++file) {
    if (file != kept_files[0] && file != kept_files[1]) ::close(file);
  }
}

/// The watchdog's main loop. It answers each command with 0 or an errno.
[[noreturn]] void run_watchdog(int socket, LaserWire& wire) {
  const auto answer = [&](int error) { ::send(socket, &error, sizeof error, MSG_NOSIGNAL); };
  bool is_on = false;
  bool has_failed = false;  // After a failure, the laser's state is unknown.
  while (true) {
    pollfd commands{.fd = socket, .events = POLLIN};
    const bool has_command =
        ::poll(&commands, 1, is_on || has_failed ? command_timeout_ms : -1) > 0;
    WatchdogCommand command = WatchdogCommand::off;
    if (has_command && ::recv(socket, &command, sizeof command, 0) <= 0) break;
    if (command == WatchdogCommand::quit) break;
    const bool on = command == WatchdogCommand::on;
    const int error = on == is_on && !has_failed ? 0 : wire.set(on);
    is_on = on;
    has_failed = error != 0;
    if (has_command) answer(error);
  }
  const int error = wire.set(false);
  answer(error != 0 ? error : wire.flush());
  ::_exit(0);
}

/// Sends a command and waits for the answer. Returns nothing if the watchdog has been killed.
std::optional<int> send_command(const Descriptor& socket, WatchdogCommand command) {
  if (::send(socket.get(), &command, sizeof command, MSG_NOSIGNAL) < 0) return std::nullopt;
  int error = 0;
  ssize_t count = 0;
  while ((count = ::recv(socket.get(), &error, sizeof error, 0)) < 0 && errno == EINTR) continue;
  return count > 0 ? std::optional(error) : std::nullopt;
}

}  // namespace

LaserSwitch::LaserSwitch(std::unique_ptr<LaserWire> wire, Warn warn)
    : wire_(std::move(wire)), warn_(std::move(warn)) {
  const auto failure = [](int error) {
    return Error("cannot start the process that switches the laser: " + errno_text(error));
  };
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw failure(errno);
  socket_ = Descriptor(ends[0]);
  const Descriptor watchdog_end(ends[1]);
  const std::span<char> command_line = command_line_memory();
  const auto file_limit = static_cast<int>(::sysconf(_SC_OPEN_MAX));

  // The watchdog inherits a mask that blocks every signal, since it has to outlive this process.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  watchdog_ = ::fork();
  if (watchdog_ == 0) {
    detach_from_parent({watchdog_end.get(), wire_->descriptor()}, file_limit, command_line);
    run_watchdog(watchdog_end.get(), *wire_);
  }
  const int fork_error = errno;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  if (watchdog_ < 0) throw failure(fork_error);
}

LaserSwitch::~LaserSwitch() {
  const std::optional<int> answer = send_command(socket_, WatchdogCommand::quit);
  const int error = answer ? *answer : wire_->set(false);
  while (::waitpid(watchdog_, nullptr, 0) < 0 && errno == EINTR) continue;
  if (error == 0) return;
  ++failed_switch_offs;
  warn_("the laser could not be switched off (" + errno_text(error) +
        "), so it may still be on. Cut its power.");
}

void LaserSwitch::set(bool on) {
  const std::optional<int> error =
      send_command(socket_, on ? WatchdogCommand::on : WatchdogCommand::off);
  if (!error) {
    wire_->set(false);
    throw Error("the process that switches the laser has been killed.");
  }
  if (*error != 0)
    throw Error("the laser's switch has failed: " + errno_text(*error) + ". Is it plugged in?");
}

int lasers_not_switched_off() { return failed_switch_offs; }

}  // namespace rangeline
