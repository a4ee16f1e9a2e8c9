#pragma once

#include <future>
#include <memory>
#include <vector>

#include "core/engine/scan_assembler.hpp"
#include "core/engine/shot_queue.hpp"

namespace rangeline {

/// Shots that go through one launch of each kernel, because they share their plans.
struct Batch {
  std::vector<Shot> shots;
  std::vector<std::shared_ptr<const Plan>> plans;  ///< One for each laser.
  std::shared_ptr<const RigAndLasers> rig;
  std::shared_ptr<const Frame> background;  ///< Or null.
};

/// Returns how many shots a batch with these plans may hold on the device.
std::size_t max_batch_shots(const Device& device,
                            std::span<const std::shared_ptr<const Plan>> plans);

/// Ranges one batch at a time. It has one ShotQueue, or one for each laser if the lasers take
/// turns. Destroying it waits for any work that is under way.
class BatchRunner {
 public:
  explicit BatchRunner(Device device) : device_(std::move(device)) {}

  /// Enqueues the batch, and returns without waiting for the device.
  void start(const Batch& batch);
  /// Does all the host's work for the batch, before and after the kernels, on a new thread. A GPU
  /// ranges a small frame faster than one core can copy and check its points. `batch` must stay
  /// unchanged until finish() has returned.
  void start_on_thread(const Batch& batch);
  /// Waits for the batch, and returns each shot's outcomes.
  std::vector<ShotOutcomes> finish();

  /// Returns a queue that others may use while no batch is under way.
  ShotQueue& idle_queue();

 private:
  void resize(std::size_t queue_count);
  std::vector<ShotOutcomes> finish_queues();

  Device device_;
  std::vector<std::unique_ptr<ShotQueue>> queues_;
  /// This is declared last, so that its thread has ended before the queues are destroyed.
  std::future<std::vector<ShotOutcomes>> on_thread_;
};

}  // namespace rangeline
