#pragma once

#include "core/engine/shot_queue.hpp"

namespace rangeline {

/// Returns the rig's scan lines, with `automatic` replaced if the rig alone decides the direction.
ScanLines lines_by_rig(const Rig& rig);

/// Starts shots with the right plan. It reuses the plan while the rig and the shots' layouts stay
/// the same. For `automatic` scan lines, it takes the direction from the first shot that shows a
/// stripe.
class Planner {
 public:
  /// Checks the rig and adopts it. If this throws an Error, the previous rig stays in use.
  void configure(const Rig& rig);
  /// The background is not copied, so its pixels must not change while it is in use.
  void set_background(const std::optional<Frame>& background);

  /// Starts a shot on `shot_queue`, from which the caller then collects the scan. While the
  /// direction is undecided, this first ranges the shot in both directions and waits for that.
  void start(ShotQueue& shot_queue, const Shot& shot);

  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] const ScanLines& lines() const { return lines_; }

 private:
  Rig rig_;
  ScanLines lines_;
  std::shared_ptr<const Frame> background_;
  std::shared_ptr<const Plan> plan_;  ///< Null after a change of rig or of direction.
};

}  // namespace rangeline
