#pragma once

#include <stop_token>

namespace rangeline {

/// Starts the thread that receives the program's signals, and makes a write to a closed pipe an
/// error instead of a signal. Call it before any other thread starts, because threads inherit the
/// signal mask.
void watch_signals();

/// From this call on, SIGINT (Ctrl-C), SIGTERM and SIGHUP request a stop instead of killing the
/// program, so that it can finish its files. A second signal still kills it. Poll the returned
/// token, or attach a std::stop_callback to it.
std::stop_token catch_interrupts();

}  // namespace rangeline
