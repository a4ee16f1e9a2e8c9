#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <vector>

#include "core/engine/batch_runner.hpp"

namespace rangeline {

/// The batches that a Ranger has started, until their shots have been collected in order. Each
/// running batch has a BatchRunner, which is then reused for a later one.
class RunningBatches {
 public:
  /// A batch that has shots yet to be collected.
  struct Entry {
    Batch batch;
    std::unique_ptr<BatchRunner> runner;  ///< It is null once the batch has finished.
    std::vector<ShotOutcomes> outcomes;   ///< It is empty until then, and after a failure.
    std::exception_ptr failure;
    std::size_t collected = 0;
    bool ends_submission = false;  ///< It is the last batch of a call of Ranger::submit().
  };

  struct RangedShot {
    Shot shot;
    std::shared_ptr<const RigAndLasers> rig;
    ShotOutcomes outcomes;
  };

  explicit RunningBatches(Device device) : device_(std::move(device)) {}

  /// Appends an empty batch with an idle runner, for the caller to fill and start. It first waits
  /// until fewer than `max_running` batches run.
  Entry& add(std::size_t max_running);
  /// Drops the batches that were added after the last one that ends a submission.
  void drop_incomplete_submission();

  /// Waits for the oldest shot, of which there must be one, and removes it. If its batch has
  /// failed, this then throws that failure.
  RangedShot collect();
  /// Waits for all the batches, and drops them.
  void clear();

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  /// These count what has yet to be collected, wholly or in part.
  [[nodiscard]] std::size_t shots() const;
  [[nodiscard]] std::size_t submissions() const;

 private:
  void finish(Entry& entry);

  Device device_;
  std::vector<std::unique_ptr<BatchRunner>> idle_;
  std::deque<Entry> entries_;  ///< Oldest first.
};

}  // namespace rangeline
