#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/engine/frame_input.hpp"
#include "core/engine/search.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// An OpenCL command queue with all the buffers that ranging one shot needs. It uploads the shot,
/// runs the plan's searches, reads the points back, and applies the host's checks to them. It holds
/// one shot at a time, so a Ranger uses several ShotQueues to keep several shots in flight.
class ShotQueue {
 public:
  /// `timing` also records how long each kernel takes. `inspecting` does that too, and keeps the
  /// frame and the intermediate results on the device after finish().
  enum class Use { ranging, timing, inspecting };

  explicit ShotQueue(Device device, Use use = Use::ranging);
  ShotQueue(const ShotQueue&) = delete;
  ShotQueue& operator=(const ShotQueue&) = delete;
  ~ShotQueue();

  /// Enqueues the work for a shot, and returns without waiting for the device. The buffers are
  /// reallocated only if `plan` is a different object from last time. `background` is used if the
  /// shot has no dark frame, and is uploaded again only when it is a different object.
  void start(const Shot& shot, const std::shared_ptr<const Plan>& plan,
             const std::shared_ptr<const Frame>& background = nullptr);

  /// Waits for the shot and returns its scan. The guard compares the scan with the `earlier` scans.
  Scan finish(std::span<const Scan> earlier = {});

  /// Returns each kernel's name and time in milliseconds for the finished shot. The list is empty
  /// for Use::ranging.
  [[nodiscard]] std::vector<std::pair<std::string_view, double>> kernel_times() const;

  /// With Use::inspecting, these let further kernels examine the finished shot.
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] const cl::Buffer& frame_buffer() const { return lit_.pixels(); }
  [[nodiscard]] const cl::Buffer& dark_buffer() const { return dark_.pixels(); }
  [[nodiscard]] const Search::Shared& shared() const { return shared_; }
  [[nodiscard]] const std::vector<Search>& searches() const { return searches_; }

 private:
  void rebuild(const Plan& plan);
  void run_shadow_checks(Scan& scan) const;
  void prepare_dark_frame(const Shot& shot, const std::shared_ptr<const Frame>& background);

  Device device_;
  Use use_;
  cl::CommandQueue queue_;
  std::shared_ptr<const Plan> plan_;
  Search::Shared shared_;
  std::vector<Search> searches_;
  std::optional<Shot> shot_;  ///< Keeps the pixels alive while the device reads them.
  std::shared_ptr<const Frame> background_;  ///< The background that dark_ holds, or null.
  FrameInput lit_;
  FrameInput dark_;
  kernel::DarkCorrection dark_correction_{};
  bool background_fits_ = true;
  bool first_run_ = false;    ///< No shot has finished since the plan changed.
  FramePool::Buffer points_;  ///< The host's copy of the device's output.
  std::vector<StageEvent> events_;
};

}  // namespace rangeline
