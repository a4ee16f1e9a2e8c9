#include "python/binding/job.hpp"

#include <future>
#include <thread>

#include "python/binding/without_gil.hpp"

namespace rangeline::python {
namespace {

bool ends_soon(const std::future<void>& outcome) {
  const WithoutGil others_may_run;
  return outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
}

void raise_pending_signal() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace

void Job::report(std::string_view stage, double share) {
  const std::scoped_lock lock(mutex_);
  latest_.emplace(stage, share);
}

void Job::pass_on(const py::object& progress) {
  std::unique_lock lock(mutex_);
  const auto latest = std::exchange(latest_, std::nullopt);
  lock.unlock();
  if (latest && !progress.is_none()) progress(latest->first, latest->second);
}

void run_job(const std::shared_ptr<Job>& job, std::function<void()> work,
             const py::object& progress) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> outcome = task.get_future();
  std::thread(std::move(task)).detach();
  try {
    for (bool has_ended = false; !has_ended;) {
      has_ended = ends_soon(outcome);
      job->warnings.issue();
      job->pass_on(progress);
      raise_pending_signal();
    }
  } catch (const py::error_already_set&) {
    job->stop.request_stop();
    while (!job->may_be_left && !ends_soon(outcome)) raise_pending_signal();
    job->warnings.issue();  // One of them may say that a laser could not be switched off.
    throw;
  }
  outcome.get();
}

}  // namespace rangeline::python
