#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "app/web/frame_publisher.hpp"

namespace rangeline::web {

/// A Session is not thread-safe, so the threads of the HTTP connections hand their work to this one
/// thread. Between those jobs it updates the session and publishes the frames.
class SessionThread {
 public:
  SessionThread(ui::Session& session, FrameMailbox& mailbox, Wakeup& wakeup);

  /// Runs `job` on the thread, waits for it, and throws whatever it throws. Throws a Refusal,
  /// without running the job, once the thread has stopped.
  void call(const std::function<void(ui::Session&)>& job);
  /// Runs the jobs that are waiting, and ends the thread.
  void stop() { thread_ = {}; }

 private:
  using Job = std::packaged_task<void(ui::Session&)>;

  void run(const std::stop_token& stop);
  void run_jobs(bool are_last);

  ui::Session& session_;
  Wakeup& wakeup_;
  FramePublisher publisher_;
  std::mutex mutex_;
  std::vector<Job> jobs_;  ///< There is at most one for each connection.
  bool has_stopped_ = false;
  std::jthread thread_;  ///< It is last, because it uses the other members.
};

}  // namespace rangeline::web
