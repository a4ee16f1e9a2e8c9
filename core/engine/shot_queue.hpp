#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "core/engine/frame_input.hpp"
#include "core/engine/laser_assignment.hpp"
#include "core/engine/search.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// The outcome of each laser that is on in a shot.
using ShotOutcomes = std::vector<LaserOutcome>;

/// An OpenCL command queue with all the buffers that ranging a batch of lit frames needs. It
/// uploads the frames, runs the searches of each laser that is on in them, reads the points back,
/// and applies the host's checks to them. It holds one batch at a time, so a Ranger uses several
/// ShotQueues to keep several in flight.
class ShotQueue {
 public:
  /// `timing` also records how long each kernel takes. `inspecting` does that too, and keeps the
  /// frame and the intermediate results on the device after finish().
  enum class Use { ranging, timing, inspecting };

  explicit ShotQueue(Device device, Use use = Use::ranging);
  ShotQueue(const ShotQueue&) = delete;
  ShotQueue& operator=(const ShotQueue&) = delete;
  ~ShotQueue();

  /// Enqueues the work for a batch of shots, with a plan for each laser, and returns without
  /// waiting for the device. The buffers are reallocated only if a plan is a different object from
  /// last time, or if they are too small. A shot that has a dark frame or a background, or is
  /// inspected, must be alone in its batch. `background` is used if the shot has no dark frame, and
  /// is uploaded again only when it is a different object.
  void start(std::span<const Shot> shots, std::span<const std::shared_ptr<const Plan>> plans,
             const std::shared_ptr<const Frame>& background = nullptr);
  void start(const Shot& shot, std::span<const std::shared_ptr<const Plan>> plans,
             const std::shared_ptr<const Frame>& background = nullptr) {
    start(std::span(&shot, 1), plans, background);
  }
  void start(const Shot& shot, const std::shared_ptr<const Plan>& plan,
             const std::shared_ptr<const Frame>& background = nullptr) {
    start(shot, std::span(&plan, 1), background);
  }

  /// Waits for the batch, and returns each shot's outcome for each plan. The scans have no guard's
  /// verdict.
  std::vector<ShotOutcomes> finish_batch();
  /// As finish_batch(), for a single shot.
  ShotOutcomes finish_lasers() { return std::move(finish_batch().front()); }
  /// As finish_lasers(), for a single plan.
  Scan finish() { return std::move(finish_lasers().front().scan); }

  /// Returns each kernel's name and time in milliseconds for the finished batch. The list is empty
  /// for Use::ranging.
  [[nodiscard]] std::vector<std::pair<std::string_view, double>> kernel_times() const;

  /// With Use::inspecting, these let further kernels examine the finished shot.
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] const cl::Buffer& frame_buffer() const { return lit_.pixels(); }
  [[nodiscard]] const cl::Buffer& dark_buffer() const { return dark_.pixels(); }
  [[nodiscard]] const Search::Shared& shared(std::size_t laser = 0) const {
    return lasers_.at(laser).shared;
  }
  [[nodiscard]] const std::vector<Search>& searches(std::size_t laser = 0) const {
    return lasers_.at(laser).searches;
  }

 private:
  /// The buffers and kernels for one plan.
  struct LaserWork {
    std::shared_ptr<const Plan> plan;
    Search::Shared shared;
    std::vector<Search> searches;
    FramePool::Buffer points;  ///< The host's copy of `shared.points`.
    std::size_t points_per_frame;
    kernel::DarkCorrection dark_correction{};
  };

  void rebuild(std::span<const std::shared_ptr<const Plan>> plans, std::size_t capacity);
  [[nodiscard]] StageInput stage_input();
  void enqueue_dark_frame(const Shot& shot, const std::shared_ptr<const Frame>& background);
  /// Returns the outcomes of one of the finished batch's frames.
  [[nodiscard]] ShotOutcomes outcomes_of(std::size_t frame) const;
  void run_shadow_checks(const LaserWork& laser, const Frame& frame, Scan& scan) const;

  Device device_;
  Use use_;
  cl::CommandQueue queue_;
  std::array<std::optional<Condenser>, 2> condensers_;  ///< For columns, and for rows.
  std::vector<LaserWork> lasers_;
  std::size_t capacity_ = 0;  ///< How many frames the buffers have room for.
  /// These keep the pixels alive while the device reads them.
  std::vector<Frame> lit_frames_;
  std::optional<Frame> dark_frame_;
  std::shared_ptr<const Frame> background_;  ///< The background that dark_ holds, or null.
  FrameInput lit_;
  FrameInput dark_;
  bool background_fits_ = true;
  bool first_run_ = false;  ///< No shot has finished since the plans changed.
  std::vector<StageEvent> events_;
};

}  // namespace rangeline
