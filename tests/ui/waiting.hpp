#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace rangeline::testing {

/// Polls until the condition holds. Returns false after two minutes, a limit that only keeps a
/// failing test from hanging.
inline bool eventually(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace rangeline::testing
