#pragma once

#include <fcntl.h>

#include <array>
#include <mutex>
#include <string>
#include <thread>

#include "core/files/descriptor.hpp"

namespace rangeline::testing {

/// A pseudo-terminal that stands in for a scanner's serial controller. It answers every text with
/// "ok".
class MockController {
 public:
  /// Imitates an Arduino that is reset when its port opens: after the first text it is deaf for the
  /// time `reset`, and only then answers.
  explicit MockController(std::chrono::milliseconds reset = {})
      : reset_(reset), thread_([this](const std::stop_token& stop) { listen(stop); }) {}

  [[nodiscard]] const std::string& port() const { return port_; }

  /// Returns everything that has been received, except during the reset.
  [[nodiscard]] std::string heard() {
    const std::scoped_lock lock(mutex_);
    read_texts();
    return heard_;
  }

  /// Returns what was sent during the reset, which a real controller would have lost.
  [[nodiscard]] std::string missed() {
    const std::scoped_lock lock(mutex_);
    return missed_;
  }

  void unplug() {
    thread_ = {};
    terminal_ = {};
  }

 private:
  void listen(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      const std::scoped_lock lock(mutex_);
      read_texts();
    }
  }

  std::string read_all() const {
    std::string text;
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = ::read(terminal_.get(), bytes.data(), bytes.size())) > 0;)
      text.append(bytes.data(), count);
    return text;
  }

  void read_texts() {
    const std::string text = read_all();
    if (text.empty()) return;
    if (heard_.empty()) {
      std::this_thread::sleep_for(reset_);
      missed_ = read_all();
    }
    heard_ += text;
    std::ignore = ::write(terminal_.get(), "ok\n", 3);
  }

  std::chrono::milliseconds reset_;
  Descriptor terminal_{::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
  std::string port_ = ::unlockpt(terminal_.get()) == 0 ? ::ptsname(terminal_.get()) : "";
  std::mutex mutex_;
  std::string heard_;
  std::string missed_;
  std::jthread thread_;
};

}  // namespace rangeline::testing
