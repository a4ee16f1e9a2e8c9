#pragma once

#include <optional>
#include <string>

#include "rangeline/rig.hpp"

namespace rangeline {

/// A frame's pose, or the reason why it has none.
struct PoseAnswer {
  std::optional<Pose> pose;
  std::string why_not;    ///< Whole sentences for the user. It may be empty.
  bool is_final = false;  ///< No later frame of the source will have a pose either.
};

/// Says where the rig was when a frame was taken. A file, a pipe, odometry, a belt and a turntable
/// all give their poses through this interface.
class PoseSource {
 public:
  PoseSource() = default;
  PoseSource(const PoseSource&) = delete;
  PoseSource& operator=(const PoseSource&) = delete;
  virtual ~PoseSource() = default;

  /// `rig` is the one that the frame will be ranged with. The call may wait for a pose that is
  /// still to come. Throws Error if the poses are malformed.
  virtual PoseAnswer pose_at(const Stamp& stamp, const Rig& rig) = 0;

  /// With lasers that are switched in turn, whether there is known to be only one pose for each
  /// cycle around this frame. All the frames of a cycle then share that pose. `lit_span_frames` is
  /// the difference between the numbers of the cycle's last and first lit frames.
  [[nodiscard]] virtual bool has_one_pose_per_cycle(const Stamp& /*stamp*/,
                                                    std::int64_t /*lit_span_frames*/) const {
    return false;
  }

  /// Whether pose_at() may wait.
  [[nodiscard]] virtual bool may_wait() const { return false; }
  /// Wakes a waiting pose_at(), and keeps later calls from waiting. Any thread may call it.
  virtual void stop() {}
};

}  // namespace rangeline
