#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "rangeline/error.hpp"

namespace rangeline::ui {

/// Wakes the session's thread, which sleeps while nothing changes. Any thread may call it.
using Wake = std::function<void()>;

enum class Severity : std::uint8_t { info, warning, error };

struct Notice {
  Severity severity = Severity::info;
  std::string text;
  std::chrono::steady_clock::time_point posted;
  friend bool operator==(const Notice&, const Notice&) = default;
};

/// Holds the last few messages to the user. Any thread may post one. An error stays until it is
/// dismissed, and the other messages expire after some seconds.
class Notices {
 public:
  /// Every message also goes to `echo`, so that it can be read on the terminal after it expires.
  Notices(Warn echo, Wake wake) : echo_(std::move(echo)), wake_(std::move(wake)) {}

  /// Adds a message, replacing an identical one. If the list is full, the oldest of the least
  /// severe messages is removed.
  void post(Severity severity, const std::string& text) {
    constexpr std::size_t max_notices = 3;
    echo_(text);
    dismiss(text);
    {
      const std::scoped_lock lock(mutex_);
      if (notices_.size() == max_notices) {
        notices_.erase(std::ranges::min_element(notices_, {}, &Notice::severity));
      }
      notices_.push_back({severity, text, std::chrono::steady_clock::now()});
    }
    wake_();
  }
  /// Returns a callback that posts its argument with this severity.
  [[nodiscard]] Warn poster(Severity severity) {
    return [this, severity](const std::string& text) { post(severity, text); };
  }
  void dismiss(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(notices_, [&](const Notice& notice) { return notice.text == text; });
  }
  /// Removes the expired messages and returns the rest, oldest first.
  [[nodiscard]] std::vector<Notice> current(
      std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now()) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(notices_, [&](const Notice& notice) {
      const std::chrono::seconds life(notice.severity == Severity::info ? 5 : 10);
      return notice.severity != Severity::error && now - notice.posted > life;
    });
    return notices_;
  }

 private:
  Warn echo_;
  Wake wake_;
  std::mutex mutex_;
  std::vector<Notice> notices_;
};

}  // namespace rangeline::ui
