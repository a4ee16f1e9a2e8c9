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

#include "core/sources/strobe/gcode.hpp"

namespace rangeline {
namespace {

/// A command is the bits of the LaserSet that is to be on, or else `quit_command`.
using WatchdogCommand = std::uint8_t;
constexpr WatchdogCommand quit_command = 0xFF;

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
void detach_from_parent(std::span<const int> kept_files, int file_limit,
                        std::span<char> command_line) {
  ::setsid();
  ::prctl(PR_SET_NAME, watchdog_name.data());
  std::ranges::fill(command_line, '\0');
  if (command_line.size() > watchdog_name.size())
    std::ranges::copy(watchdog_name, command_line.begin());
  const int last_kept = std::ranges::max(kept_files);
  const int end = ::close_range(last_kept + 1, ~0U, 0) == 0 ? last_kept : file_limit;
  for (int file = 0; file < end; ++file) {
    if (std::ranges::count(kept_files, file) == 0) ::close(file);
  }
}

/// Opens each distinct wire once.
std::vector<WiredLasers> open_wires(const std::vector<Wire>& wires, SerialPorts& ports) {
  std::vector<WiredLasers> opened;
  LaserSet done;
  for (std::size_t i = 0; i < wires.size(); ++i) {
    if (done[i] || !is_connected(wires[i])) continue;
    const auto* const serial = std::get_if<SerialLine>(&wires[i]);
    opened.push_back(
        {serial != nullptr ? ports.open_wire(*serial) : open_wire(std::get<GpioLine>(wires[i]))});
    for (std::size_t other = i; other < wires.size(); ++other)
      opened.back().lasers[other] = wires[other] == wires[i];
    done |= opened.back().lasers;
  }
  return opened;
}

/// Changes from the lasers `before`, which are not known after a failure, to those in `on`. It
/// switches off first, so that two lasers in turn are never on at once. If one wire fails, the
/// others are still switched off, and none is switched on. Returns 0 or the first errno.
int change_lasers(std::span<const WiredLasers> wires, std::optional<LaserSet> before, LaserSet on) {
  int first_error = 0;
  for (const bool state : {false, true}) {
    for (const auto& [wire, lasers] : wires) {
      const bool has_state_already = before && (*before & lasers).any() == state;
      if ((on & lasers).any() != state || has_state_already || (state && first_error != 0))
        continue;
      const int error = wire->set(state);
      if (first_error == 0) first_error = error;
    }
  }
  return first_error;
}

/// The watchdog's main loop. It answers each command with 0 or an errno.
[[noreturn]] void run_watchdog(int socket, std::span<const WiredLasers> wires) {
  const auto answer = [&](int error) { ::send(socket, &error, sizeof error, MSG_NOSIGNAL); };
  std::optional<LaserSet> on = LaserSet();  // After a failure, the lasers' state is unknown.
  int unreported_error = 0;                 // From switching off after a timeout.
  while (true) {
    pollfd commands{.fd = socket, .events = POLLIN};
    const bool has_command = ::poll(&commands, 1, on && on->none() ? -1 : command_timeout_ms) > 0;
    WatchdogCommand command = 0;
    if (has_command && ::recv(socket, &command, sizeof command, 0) <= 0) break;
    if (command == quit_command) break;
    const int error = change_lasers(wires, on, command);
    on = error == 0 ? std::optional<LaserSet>(command) : std::nullopt;
    if (unreported_error == 0) unreported_error = error;
    if (has_command) answer(std::exchange(unreported_error, 0));
  }
  int error = change_lasers(wires, std::nullopt, {});
  for (const WiredLasers& wired : wires) {
    const int flush_error = wired.wire->flush();
    if (error == 0) error = flush_error;
  }
  answer(error);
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

LaserSwitch::LaserSwitch(const std::vector<Wire>& wires, LaserSet allowed, Warn warn,
                         SerialPorts ports, std::unique_ptr<LaserWire> motor)
    : wires_(open_wires(wires, ports)), allowed_(allowed), warn_(std::move(warn)) {
  // A wire without lasers is always off already, unless the state of all wires is unknown.
  if (motor) wires_.push_back({std::move(motor)});
  const auto failure = [](int error) {
    return Error("cannot start the process that switches the laser: " + errno_text(error));
  };
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw failure(errno);
  socket_ = Descriptor(ends[0]);
  const Descriptor watchdog_end(ends[1]);
  std::vector<int> kept_files{watchdog_end.get()};
  for (const WiredLasers& wired : wires_) kept_files.push_back(wired.wire->descriptor());
  const std::span<char> command_line = command_line_memory();
  const auto file_limit = static_cast<int>(::sysconf(_SC_OPEN_MAX));

  // The watchdog inherits a mask that blocks every signal, since it has to outlive this process.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  watchdog_ = ::fork();
  if (watchdog_ == 0) {
    detach_from_parent(kept_files, file_limit, command_line);
    run_watchdog(watchdog_end.get(), wires_);
  }
  const int fork_error = errno;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  if (watchdog_ < 0) throw failure(fork_error);
}

LaserSwitch::~LaserSwitch() {
  const std::optional<int> answer = send_command(socket_, quit_command);
  const int error = answer ? *answer : change_lasers(wires_, std::nullopt, {});
  while (::waitpid(watchdog_, nullptr, 0) < 0 && errno == EINTR) continue;
  if (error == 0) return;
  ++failed_switch_offs;
  warn_("the laser could not be switched off (" + describe({error}) +
        "), so it may still be on. Cut its power.");
}

void LaserSwitch::set(LaserSet on) {
  const std::optional<int> error =
      send_command(socket_, static_cast<WatchdogCommand>((on & allowed_).to_ulong()));
  if (!error) {
    change_lasers(wires_, std::nullopt, {});
    throw Error("the process that switches the laser has been killed.");
  }
  if (*error != 0)
    throw Error("the laser's switch has failed: " + describe({*error}) + ". Is it plugged in?");
}

int lasers_not_switched_off() { return failed_switch_offs; }

}  // namespace rangeline
