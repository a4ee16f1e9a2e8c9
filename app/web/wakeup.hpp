#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace rangeline::web {

/// Wakes the session's thread. Any thread may signal it.
class Wakeup {
 public:
  void signal() {
    const std::scoped_lock lock(mutex_);
    is_signalled_ = true;
    signalled_.notify_one();
  }
  /// Notes that the session has changed. It signals only once until take_change() is called, so
  /// a frame that nobody watches costs the ranging thread one atomic operation.
  void report_change() {
    if (!has_change_.exchange(true)) signal();
  }
  bool take_change() { return has_change_.exchange(false); }

  void wait_until(std::chrono::steady_clock::time_point time, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    signalled_.wait_until(lock, stop, time, [&] { return is_signalled_; });
    is_signalled_ = false;
  }

 private:
  std::atomic<bool> has_change_ = false;
  std::mutex mutex_;
  std::condition_variable_any signalled_;
  bool is_signalled_ = false;
};

}  // namespace rangeline::web
