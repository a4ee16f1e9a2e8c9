#pragma once

#include "calib/turntable/turn_stripes.hpp"

namespace rangeline::calib {

/// The stripes of one shot, both as pixels and as points.
struct ShotStripes {
  std::vector<LaserObservation> in_lit_frame;
  std::vector<TurnStripe> in_space;  ///< It is empty if the rig has no planes.
};

/// Finds the stripes in the shots of a turn.
class TurnStripeFinder {
 public:
  /// `rig` has only the lasers that are on.
  TurnStripeFinder(const Rig& rig, std::string_view device);

  /// A stripe that may be any of several lasers' is given for each of them, and marked as doubtful.
  ShotStripes find(const Shot& shot);

 private:
  Rig rig_;
  Ranger ranger_;
};

}  // namespace rangeline::calib
