#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace rangeline::web {

/// Wakes the session's thread. Any thread may ring it.
class Alarm {
 public:
  void ring() {
    const std::scoped_lock lock(mutex_);
    has_rung_ = true;
    rung_.notify_one();
  }
  /// Notes that the session has something new. It rings only once until take_news() is called, so
  /// a frame that nobody watches costs the ranging thread one atomic operation.
  void report_news() {
    if (!has_news_.exchange(true)) ring();
  }
  bool take_news() { return has_news_.exchange(false); }

  void wait_until(std::chrono::steady_clock::time_point time, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    rung_.wait_until(lock, stop, time, [&] { return has_rung_; });
    has_rung_ = false;
  }

 private:
  std::atomic<bool> has_news_ = false;
  std::mutex mutex_;
  std::condition_variable_any rung_;
  bool has_rung_ = false;
};

}  // namespace rangeline::web
