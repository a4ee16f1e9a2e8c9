#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "app/ui/model/wake.hpp"

namespace rangeline::ui {

/// Slow jobs, each on a thread of its own, so that the window stays alive. The destructor waits
/// for them.
class Chores {
 public:
  /// What is left to do on the window's thread.
  using Finish = std::function<void()>;

  explicit Chores(Wake wake) : wake_(std::move(wake)) {}

  /// `label` is shown meanwhile. `work` must touch nothing that the window's thread does.
  void start(std::string label, std::function<Finish()> work);
  /// The finishing steps of the jobs that are done. That of a job that failed throws its exception.
  [[nodiscard]] std::vector<Finish> collect();

  [[nodiscard]] bool running(std::string_view label) const;
  [[nodiscard]] std::vector<std::string> labels() const;

 private:
  struct Chore {
    std::string label;
    std::shared_future<Finish> outcome;
    std::jthread thread;
  };
  Wake wake_;
  std::list<Chore> chores_;
};

}  // namespace rangeline::ui
