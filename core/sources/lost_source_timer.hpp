#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "rangeline/source.hpp"

namespace rangeline {

/// Reports a live source that stays lost. A camera or a stream waits for ever for its frames to
/// come back, which a scan must not do.
class LostSourceTimer {
 public:
  /// Gets SourceHealth::lost, which says what has happened.
  using OnExpiry = std::function<void(const std::string& loss)>;

  /// Calls `on_expiry` once, on another thread, when the source has been lost for `longest_loss`.
  LostSourceTimer(const SourceHandle& source, std::chrono::seconds longest_loss, OnExpiry on_expiry)
      : thread_(
            [&source, longest_loss, on_expiry = std::move(on_expiry)](const std::stop_token& stop) {
              if (const auto loss = await_loss(source, longest_loss, stop)) on_expiry(*loss);
            }) {}

 private:
  static std::optional<std::string> await_loss(const SourceHandle& source,
                                               std::chrono::seconds longest_loss,
                                               const std::stop_token& stop) {
    constexpr std::chrono::milliseconds interval(100);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    // The intervals are counted, so that the time in which Ctrl-Z suspends the program is not.
    std::chrono::milliseconds lost_for(0);
    while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      std::optional<std::string> loss = source.health().lost;
      lost_for = loss ? lost_for + interval : std::chrono::milliseconds(0);
      if (lost_for >= longest_loss) return loss;
    }
    return std::nullopt;
  }

  std::jthread thread_;
};

}  // namespace rangeline
