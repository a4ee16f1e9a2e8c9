#pragma once

#include <optional>
#include <vector>

#include "core/sources/strobe/picture_names.hpp"
#include "core/sources/strobe/stripe_sketch.hpp"
#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {

/// What a frame shows about which laser was on, when the lasers are switched on one at a time.
struct FrameEvidence {
  std::int64_t sequence = 0;
  Size size;
  /// The frame has a stripe that both its neighbours lack, or its file is named after a laser.
  bool lit = false;
  /// That stripe. If the frame is not `lit`, this is a stripe that only one neighbour lacks, as
  /// when one laser is on in two frames in a row. It is empty if there is none.
  StripeSketch stripe;
  /// The lasers that the stripe can belong to: by its colour, by the file's name, and by its side
  /// of each laser's horizon. The horizon is the vanishing line of the laser's plane in the
  /// picture.
  ///
  /// A laser's `range` and `roi` are no evidence. Where sheets cross, one laser's stripe on a wall
  /// behind the crossing looks exactly like the other's on a surface within the range.
  LaserSet possible;
  bool is_named = false;  ///< The file's name says which step of the cycle this is.
  /// How much of the scene has changed since the previous frame, from 0 to 1. For a named file it
  /// is 0 if the names differ only in the laser, and otherwise 1.
  float scene_change = 0;

  /// Whether the frame is lit, and only one laser can have lit it.
  [[nodiscard]] bool is_identified() const { return lit && possible.count() == 1; }

  /// Whether the frame rules out being this step of a cycle.
  [[nodiscard]] bool contradicts(int step) const {
    if (step == dark_step) return lit;
    return lit ? !possible[step] : is_named;
  }
};

/// Whether one FrameEvidence::scene_change is so much greater than another that the scene has
/// moved.
inline bool is_clearly_greater_change(float change, float other) {
  // A switch from one laser to another alone can change twice as much as a switch from a laser to
  // darkness.
  constexpr float clear_ratio = 2.5F;
  constexpr float least_change = 0.002F;
  return change >= clear_ratio * other + least_change;
}

/// Gathers the evidence of frames, with what the rig knows of its lasers.
class FrameExaminer {
 public:
  /// `names` has an entry for each frame of the source, or none.
  explicit FrameExaminer(const StrobePlan& plan, std::vector<NamedStep> names = {});

  /// `before` and `after` are the frames of the neighbouring steps. Either may be null.
  [[nodiscard]] FrameEvidence examine(const Frame& frame, const Frame* before,
                                      const Frame* after) const;

  /// Examines a cycle's frames against each other. They were taken several frames apart, so a
  /// moving camera leaves faint ridges that no registration removes. An unexpected stripe is
  /// therefore ignored if it is much weaker than the cycle's strongest one.
  [[nodiscard]] std::vector<FrameEvidence> examine_cycle(const Cycle& cycle,
                                                         const std::vector<Frame>& frames) const;

 private:
  [[nodiscard]] StripeSketch in_laser_colours(StripeSketch sketch, const Frame& frame) const;
  void weigh_by_rig(FrameEvidence& evidence, const Frame& frame) const;
  void weigh_by_name(FrameEvidence& evidence) const;

  std::vector<Rig> lasers_;  ///< A rig for each laser. It is empty if the rig has no list.
  LaserSet all_;
  std::vector<NamedStep> names_;
};

}  // namespace rangeline
