#pragma once

#include <vector>

#include "core/engine/laser_assignment.hpp"
#include "core/scan/obstacle_memory.hpp"

namespace rangeline {

/// A rig, together with the single-laser rig that Rig::of_laser() gives for each of its lasers.
struct RigAndLasers {
  explicit RigAndLasers(Rig rig);

  Rig whole;
  std::vector<Rig> lasers;
};

/// Makes one scan of the outcomes of a rig's lasers. It adds the scan's age and the guard's
/// verdict, and moves the points to the fixed frame if the rig asks for that.
class ScanAssembler {
 public:
  /// `stamp` is the shot's. Shots must come in the order in which they were taken, because the
  /// guard compares each with those before it.
  Scan assemble(std::vector<LaserOutcome> outcomes, const Stamp& stamp, const RigAndLasers& rig);

 private:
  std::vector<std::vector<Scan>> earlier_scans_;  ///< By laser.
  std::vector<ObstacleMemory> memories_;          ///< By laser.
  /// The previous scan's lines, which the next scan shares if they are the same.
  std::shared_ptr<const std::vector<Segment>> joined_lines_;
};

}  // namespace rangeline
