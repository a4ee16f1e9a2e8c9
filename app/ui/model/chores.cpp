#include "app/ui/model/chores.hpp"

#include <algorithm>

namespace rangeline::ui {

void Chores::start(std::string label, std::function<Finish()> work) {
  std::packaged_task<Finish()> task(std::move(work));
  std::shared_future<Finish> outcome = task.get_future();
  std::jthread thread([task = std::move(task), wake = wake_]() mutable {
    task();
    wake();
  });
  chores_.push_back({std::move(label), std::move(outcome), std::move(thread)});
}

std::vector<Chores::Finish> Chores::collect() {
  std::vector<Finish> steps;
  chores_.remove_if([&](const Chore& chore) {
    if (chore.outcome.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    steps.emplace_back([outcome = chore.outcome] { outcome.get()(); });
    return true;
  });
  return steps;
}

bool Chores::running(std::string_view label) const {
  return std::ranges::find(chores_, label, &Chore::label) != chores_.end();
}

std::vector<std::string> Chores::labels() const {
  std::vector<std::string> labels;
  labels.reserve(chores_.size());
  for (const Chore& chore : chores_) labels.push_back(chore.label);
  return labels;
}

}  // namespace rangeline::ui
