#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/sources/strobe/lag_meter.hpp"
#include "core/sources/strobe/turn_shots.hpp"

namespace rangeline {

/// Takes a frame for each laser and then a dark frame, of a scene that stands still.
///
/// It gives one command at a time, and waits for the camera's lag before it takes a frame. So any
/// later frame would do as well, and dropped frames do no harm. The dark frame comes last, because
/// a stripe that comes and goes proves that a frame was taken after the command, and so after the
/// scene came to rest. If the pictures lack that proof, they are taken again with longer waits.
class StillFrames {
 public:
  struct Capture {
    std::vector<ExaminedFrame> frames;  ///< One for each step of cycle().
    /// Why the frames must not be used, in words for the user. It is empty if they are good.
    std::string fault;
  };

  /// `switch_to` switches the lasers, and returns once that has been done.
  StillFrames(FrameSource& camera, std::function<void(LaserSet)> switch_to, const StrobePlan& plan);

  /// The lit steps and then the dark one. Lasers that share a switch have one step between them.
  [[nodiscard]] const Cycle& cycle() const { return cycle_; }

  /// Returns the frames with the lasers off again, or nothing if the camera has ended.
  std::optional<Capture> capture();

 private:
  void measure_lag();
  std::optional<Capture> capture_with_wait(std::int64_t wait_frames);
  std::optional<Frame> frame_showing(LaserSet on, std::int64_t wait_frames);
  std::optional<Frame> next_frame();
  [[nodiscard]] std::string fault_of(const FrameEvidence& frame, int step) const;

  FrameSource& camera_;
  const std::function<void(LaserSet)> switch_to_;
  const StrobePlan plan_;
  const Cycle cycle_;
  const FrameExaminer examiner_;
  NewestFrameNumber newest_;
  std::optional<Frame> last_frame_;
  /// From a command to the first frame that is used. It is empty until the lag has been measured.
  std::optional<std::int64_t> wait_frames_;
  LaserSet
      visible_steps_;  ///< The steps whose stripes showed in the last good capture, by their index.
};

}  // namespace rangeline
