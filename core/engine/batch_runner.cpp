#include "core/engine/batch_runner.hpp"

#include <algorithm>
#include <iterator>

#include "core/rig/turns.hpp"

namespace rangeline {

std::size_t max_batch_shots(const Device& device,
                            std::span<const std::shared_ptr<const Plan>> plans) {
  // The registration of a dark frame is among the kernels' parameters, which a batch shares.
  if (std::ranges::any_of(plans, [](const auto& plan) { return plan->dark_layout.has_value(); }))
    return 1;
  // A GPU needs thousands of strips to be busy, and a CPU only enough to outweigh the cost of a
  // launch. A CPU reads a single frame in place, but the frames of a batch must be copied.
  const bool is_gpu = device.shape == WorkShape::narrow;
  const std::size_t max_strips = is_gpu ? 16384 : 1024;
  const std::size_t max_bytes = is_gpu ? 16 << 20 : 1 << 20;
  std::size_t strips = 0;
  for (const auto& plan : plans) {
    for (const SearchPlan& search : plan->searches) strips += search.params.strips;
    // Scan lines may outnumber the searched lines, and each needs memory for its point.
    strips = std::max(strips, plan->segments->size() / kernel::STRIP_LINES);
  }
  return std::max<std::size_t>(
      std::min(max_strips / strips, max_bytes / plans.front()->layout.size_bytes()), 1);
}

void BatchRunner::resize(std::size_t queue_count) {
  queues_.resize(queue_count);
  for (auto& queue : queues_) {
    if (!queue) queue = std::make_unique<ShotQueue>(device_);
  }
}

ShotQueue& BatchRunner::idle_queue() {
  if (queues_.empty()) resize(1);
  return *queues_.front();
}

void BatchRunner::start(const Batch& batch) {
  const bool in_turn = !batch.shots.front().turns.empty();
  resize(in_turn ? batch.plans.size() : 1);
  if (!in_turn) return queues_.front()->start(batch.shots, batch.plans, batch.background);
  for (std::size_t laser = 0; laser < queues_.size(); ++laser) {
    std::vector<Shot> own;
    for (const Shot& shot : batch.shots)
      own.push_back(shot_of_laser(shot, batch.rig->whole, laser));
    queues_[laser]->start(own, std::span(batch.plans).subspan(laser, 1), batch.background);
  }
}

void BatchRunner::start_on_thread(const Batch& batch) {
  on_thread_ = std::async(std::launch::async, [this, &batch] {
    start(batch);
    return finish_queues();
  });
}

std::vector<ShotOutcomes> BatchRunner::finish() {
  return on_thread_.valid() ? on_thread_.get() : finish_queues();
}

std::vector<ShotOutcomes> BatchRunner::finish_queues() {
  std::vector<ShotOutcomes> all = queues_.front()->finish_batch();
  for (const auto& queue : std::span(queues_).subspan(1)) {
    for (auto shot = all.begin(); ShotOutcomes & own : queue->finish_batch())
      std::ranges::move(own, std::back_inserter(*shot++));
  }
  return all;
}

}  // namespace rangeline
