// All signals of interest are blocked in every thread, and one thread receives them with sigwait().
// Ordinary signal handlers would not work, because the compiler inside an OpenCL driver installs
// its own over them.

#include "app/cli/signals.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <thread>

#include "core/files/atomic_file.hpp"

namespace rangeline {
namespace {

struct InterruptState {
  std::stop_source stop;
  std::atomic<bool> stops_gracefully = false;  ///< Whether catch_interrupts() has been called.
};

/// The state is in a shared pointer, because the signal thread outlives the program's static
/// objects.
const std::shared_ptr<InterruptState>& interrupts() {
  static const auto state = std::make_shared<InterruptState>();
  return state;
}

/// Ends the process by the signal's default action. A calling shell then sees that the signal
/// killed the program, and stops its script too.
void die_of(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  ::_exit(128 + number);
}

/// These signals ask the program to finish its files and exit.
constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
/// `timeout` and launchers signal both the process and its group, so signals that follow a stop
/// signal within this time count as the same request.
constexpr std::chrono::milliseconds same_request_time{500};
/// These signals end the program at once. They are listed because the handlers that an OpenCL
/// driver installs would swallow the first one that is sent. A real fault still ends the program
/// while they are blocked.
constexpr std::array fatal_signals{SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                   SIGSEGV, SIGUSR1, SIGUSR2, SIGXCPU, SIGSYS};

/// The signal thread. The first stop signal requests a stop, if the program has asked for that. Any
/// other signal, or a second one, ends the program.
void await_signals(const sigset_t& signals, const std::shared_ptr<InterruptState>& state) {
  using Clock = std::chrono::steady_clock;
  int number = 0;
  sigwait(&signals, &number);
  if (state->stops_gracefully && std::ranges::count(stop_signals, number) > 0) {
    const auto first = Clock::now();
    abandon_stalled_pipes();
    state->stop.request_stop();
    do {
      sigwait(&signals, &number);
    } while (Clock::now() - first < same_request_time);
  }
  die_of(number);
}

}  // namespace

void watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  const auto add_unless_ignored = [&](int number) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    // A signal that the parent process ignores stays ignored, as SIGHUP must under nohup. SIGINT is
    // the exception: a shell makes its background jobs ignore it, but scripts still send it to end
    // a run.
    if (inherited.sa_handler != SIG_IGN || number == SIGINT) sigaddset(&signals, number);
  };
  std::ranges::for_each(stop_signals, add_unless_ignored);
  std::ranges::for_each(fatal_signals, add_unless_ignored);

  // With SIGPIPE and SIGXFSZ blocked, a write to a closed pipe or beyond the file size limit fails
  // with an error instead of killing the program.
  sigset_t blocked = signals;
  for (const int number : {SIGHUP, SIGPIPE, SIGXFSZ}) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::thread(await_signals, signals, interrupts()).detach();
}

std::stop_token catch_interrupts() {
  interrupts()->stops_gracefully = true;
  return interrupts()->stop.get_token();
}

}  // namespace rangeline
