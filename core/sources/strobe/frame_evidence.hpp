#pragma once

#include <optional>
#include <vector>

#include "core/sources/strobe/picture_names.hpp"
#include "core/sources/strobe/stripe_sketch.hpp"
#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {

/// What one frame of lasers in turn shows about the laser that was on.
struct FrameEvidence {
  std::int64_t sequence = 0;
  Size size;
  /// The frame has a stripe that both its neighbours lack, or its file is named after a laser.
  bool lit = false;
  /// That stripe. If the frame is not `lit`, this is a stripe that only one neighbour lacks, as
  /// when one laser is on in two frames in a row. It is empty if there is none.
  StripeSketch stripe;
  /// The lasers that the stripe can belong to: by its colour, by its side of each laser's horizon,
  /// and by the file's name.
  LaserSet possible;
  /// Those of `possible` that put the stripe within their range. This is weaker evidence, since a
  /// wall beyond one laser's range may seem to be within another's.
  LaserSet likely;
  bool is_named = false;  ///< The file's name says which step of the cycle this is.
  /// How much of the scene has changed since the previous frame, from 0 to 1. For a named file it
  /// is 0 if the names differ only in the laser, and otherwise 1.
  float scene_change = 0;

  /// Whether the frame rules out being this step of a cycle.
  [[nodiscard]] bool contradicts(int step) const {
    if (step == dark_step) return lit;
    return lit ? !possible[step] : is_named;
  }
};

/// Gathers the evidence of frames, with what the rig knows of its lasers.
class FrameExaminer {
 public:
  /// `names` has an entry for each frame of the source, or none.
  explicit FrameExaminer(const StrobePlan& plan, std::vector<NamedStep> names = {});

  /// `before` and `after` are the frames of the neighbouring steps. Either may be null.
  [[nodiscard]] FrameEvidence examine(const Frame& frame, const Frame* before,
                                      const Frame* after) const;

 private:
  [[nodiscard]] StripeSketch in_laser_colours(StripeSketch sketch, const Frame& frame) const;
  void weigh_by_rig(FrameEvidence& evidence, const Frame& frame) const;
  void weigh_by_name(FrameEvidence& evidence) const;

  std::vector<Rig> lasers_;  ///< A rig for each laser. It is empty if the rig has no list.
  LaserSet all_;
  std::vector<NamedStep> names_;
};

}  // namespace rangeline
