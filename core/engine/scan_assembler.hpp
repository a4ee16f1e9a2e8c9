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
  using SharedLines = std::shared_ptr<const std::vector<Segment>>;

  /// What the guard keeps of one laser's earlier scans.
  struct LaserHistory {
    std::string name;  ///< It is empty if the rig has no list of lasers.
    std::optional<LaserPlane> plane;
    std::vector<Scan> earlier_scans;
    ObstacleMemory memory;
  };

  /// Puts the histories in the order of the rig's lasers, which may have changed. A laser is
  /// recognised by its name, or else by its plane.
  void match_histories(const RigAndLasers& rig);
  /// Returns the lines of all the parts. It is the previous scan's list, unless they have changed.
  SharedLines joined_lines(const std::vector<ScanPart>& parts);

  std::vector<LaserHistory> histories_;
  std::vector<SharedLines> lines_by_laser_;
  SharedLines joined_lines_;
};

}  // namespace rangeline
