#include "app/web/session_thread.hpp"

namespace rangeline::web {

SessionThread::SessionThread(ui::Session& session, FrameMailbox& mailbox, Wakeup& wakeup)
    : session_(session),
      wakeup_(wakeup),
      publisher_(session, mailbox, wakeup),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void SessionThread::call(const std::function<void(ui::Session&)>& job) {
  std::future<void> outcome;
  {
    const std::scoped_lock lock(mutex_);
    if (has_stopped_) throw Refusal(HttpStatus::unavailable, "rangeline is ending");
    outcome = jobs_.emplace_back(job).get_future();
  }
  wakeup_.signal();
  outcome.get();
}

void SessionThread::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    run_jobs(false);
    wakeup_.wait_until(publisher_.step(), stop);
  }
  run_jobs(true);
}

void SessionThread::run_jobs(bool are_last) {
  std::vector<Job> jobs;
  {
    const std::scoped_lock lock(mutex_);
    jobs.swap(jobs_);
    has_stopped_ = are_last;
  }
  for (Job& job : jobs) job(session_);
}

}  // namespace rangeline::web
