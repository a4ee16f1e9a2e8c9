#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <list>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "app/model/notices.hpp"

namespace rangeline::ui {

/// Runs slow jobs, each on its own thread, so that the window or the page stays responsive. The
/// destructor waits for them.
class Tasks {
 public:
  /// A job returns this function, which the session's thread then calls to apply the job's outcome.
  using Completion = std::function<void()>;

  explicit Tasks(Wake wake) : wake_(std::move(wake)) {}

  /// Starts a job. A banner shows `label` while it runs. `work` must not use any state that belongs
  /// to the session's thread.
  void start(std::string label, std::function<Completion()> work) {
    std::packaged_task<Completion()> task(std::move(work));
    std::shared_future<Completion> outcome = task.get_future();
    std::jthread thread([task = std::move(task), wake = wake_]() mutable {
      task();
      wake();
    });
    tasks_.push_back({std::move(label), std::move(outcome), std::move(thread)});
  }
  /// Removes the finished jobs and returns their completions. If a job threw an exception, calling
  /// its completion throws it again.
  [[nodiscard]] std::vector<Completion> collect() {
    std::vector<Completion> steps;
    tasks_.remove_if([&](const Task& task) {
      if (task.outcome.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
      steps.emplace_back([outcome = task.outcome] { outcome.get()(); });
      return true;
    });
    return steps;
  }

  [[nodiscard]] bool running(std::string_view label) const {
    return std::ranges::find(tasks_, label, &Task::label) != tasks_.end();
  }
  [[nodiscard]] std::vector<std::string> labels() const {
    std::vector<std::string> labels;
    labels.reserve(tasks_.size());
    for (const Task& task : tasks_) labels.push_back(task.label);
    return labels;
  }

 private:
  struct Task {
    std::string label;
    std::shared_future<Completion> outcome;
    std::jthread thread;
  };
  Wake wake_;
  std::list<Task> tasks_;
};

}  // namespace rangeline::ui
