#pragma once

#include <stop_token>

namespace rangeline {

/// Takes charge of SIGINT, SIGTERM, SIGHUP and SIGPIPE. Call it before any thread starts.
void watch_signals();

/// From this call on, Ctrl-C and SIGTERM no longer kill the program but request a stop, so that it
/// can finish its files; a second Ctrl-C still kills. Poll the token, or hang a std::stop_callback
/// on it.
std::stop_token catch_interrupts();

}  // namespace rangeline
