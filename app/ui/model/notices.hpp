#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "app/ui/model/wake.hpp"
#include "core/base/warn.hpp"

namespace rangeline::ui {

enum class Severity : std::uint8_t { info, warning, error };

struct Notice {
  Severity severity = Severity::info;
  std::string text;
  std::chrono::steady_clock::time_point posted;
  friend bool operator==(const Notice&, const Notice&) = default;
};

/// The last few messages to the user, from any thread. Errors stay until they are dismissed.
class Notices {
 public:
  /// Every message also goes to `echo`, so that the terminal keeps what the window has let go.
  Notices(Warn echo, Wake wake) : echo_(std::move(echo)), wake_(std::move(wake)) {}

  void post(Severity severity, const std::string& text);
  void dismiss(const std::string& text);
  /// Oldest first.
  [[nodiscard]] std::vector<Notice> current(
      std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now());

 private:
  Warn echo_;
  Wake wake_;
  std::mutex mutex_;
  std::vector<Notice> notices_;
};

}  // namespace rangeline::ui
