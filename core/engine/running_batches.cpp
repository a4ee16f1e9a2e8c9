#include "core/engine/running_batches.hpp"

#include <algorithm>
#include <utility>

namespace rangeline {

/// Waits for a batch, and keeps its outcomes or its failure. A runner that fails is dropped, with
/// whatever it had under way.
void RunningBatches::finish(Entry& entry) {
  std::unique_ptr<BatchRunner> runner = std::move(entry.runner);
  if (!runner) return;
  try {
    entry.outcomes = with_opencl([&] { return runner->finish(); });
    idle_.push_back(std::move(runner));
  } catch (...) {
    entry.failure = std::current_exception();
  }
}

RunningBatches::Entry& RunningBatches::add(std::size_t max_running) {
  // Batches are finished in order, so those that run are the last ones.
  std::size_t oldest = entries_.size();
  while (oldest > 0 && entries_[oldest - 1].runner) --oldest;
  for (; entries_.size() - oldest >= max_running; ++oldest) finish(entries_[oldest]);
  if (idle_.empty()) idle_.push_back(std::make_unique<BatchRunner>(device_));
  Entry& entry = entries_.emplace_back(Entry{.runner = std::move(idle_.back())});
  idle_.pop_back();
  return entry;
}

void RunningBatches::drop_incomplete_submission() {
  while (!entries_.empty() && !entries_.back().ends_submission) entries_.pop_back();
}

RunningBatches::RangedShot RunningBatches::collect() {
  Entry& oldest = entries_.front();
  finish(oldest);
  const std::size_t index = oldest.collected++;
  const std::exception_ptr failure = oldest.failure;
  RangedShot ranged{std::move(oldest.batch.shots[index]), oldest.batch.rig,
                    failure ? ShotOutcomes() : std::move(oldest.outcomes[index])};
  if (oldest.collected == oldest.batch.shots.size()) entries_.pop_front();
  if (failure) std::rethrow_exception(failure);
  return ranged;
}

void RunningBatches::clear() {
  for (Entry& entry : entries_) finish(entry);
  entries_.clear();
}

std::size_t RunningBatches::shots() const {
  std::size_t count = 0;
  for (const Entry& entry : entries_) count += entry.batch.shots.size() - entry.collected;
  return count;
}

std::size_t RunningBatches::submissions() const {
  return std::ranges::count(entries_, true, &Entry::ends_submission);
}

}  // namespace rangeline
