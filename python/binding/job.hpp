#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <stop_token>

#include "python/binding/binding.hpp"
#include "python/binding/warnings.hpp"

namespace rangeline::python {

/// What a long job shares with the Python thread that waits for it.
class Job {
 public:
  /// Stores the progress, for the Python thread to pass on. Any thread may call it.
  void report(std::string_view stage, double share);
  /// Calls `progress` with the latest report, unless it has had that one. It needs the GIL.
  void pass_on(const py::object& progress);

  std::stop_source stop;
  PendingWarnings warnings;
  /// The job waits for something that a stop cannot end, so Ctrl-C does not wait for the job.
  std::atomic<bool> may_be_left = false;

 private:
  std::mutex mutex_;
  std::optional<std::pair<std::string, double>> latest_;
};

/// Runs `work` on another thread, which must own all that it uses. Meanwhile this thread waits
/// without the GIL, issues the warnings, and calls `progress` unless that is None.
///
/// If Ctrl-C, a warning or `progress` raises an exception, the job is asked to stop, and the
/// exception is thrown once it has. A second exception is thrown at once.
void run_job(const std::shared_ptr<Job>& job, std::function<void()> work,
             const py::object& progress);

}  // namespace rangeline::python
