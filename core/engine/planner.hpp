#pragma once

#include "core/engine/shot_queue.hpp"

namespace rangeline {

/// Returns the rig's scan lines, with `automatic` replaced if the rig alone decides the direction.
ScanLines lines_by_rig(const Rig& rig);

/// Replaces `held` by `background`, unless it has the same pixels. A ShotQueue uploads a background
/// only when it is another object. The pixels are not copied, and must not change while in use.
void update_background(std::shared_ptr<const Frame>& held, const std::optional<Frame>& background);

/// Makes the plans for one laser. It reuses the plan while the rig and the shots' layouts stay
/// the same. For `automatic` scan lines, it takes the direction from the first shot that shows a
/// stripe.
class Planner {
 public:
  /// Checks the rig and adopts it. If this throws an Error, the previous rig stays in use.
  void configure(const Rig& rig);

  /// Returns the plan for a shot. While the direction is undecided, this first ranges the shot in
  /// both directions on `shot_queue`, and waits for that.
  std::shared_ptr<const Plan> plan_for(ShotQueue& shot_queue, const Shot& shot,
                                       const std::shared_ptr<const Frame>& background,
                                       OtherLasers others = OtherLasers::none);

  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] const ScanLines& lines() const { return lines_; }

 private:
  Rig rig_;
  ScanLines lines_;
  std::shared_ptr<const Plan> plan_;  ///< Null after a change of rig or of direction.
};

}  // namespace rangeline
