#include "core/rig/laser_splitter.hpp"

#include "core/rig/geometry.hpp"
#include "core/rig/turns.hpp"

namespace rangeline {

Rig rig_of_one_laser(const Rig& rig, std::size_t index) {
  Rig single = rig.of_laser(index);
  single.settings.coordinates = moving_coordinates(rig);
  return single;
}

Scan scan_of_one_laser(const Scan& scan, const Rig& rig, std::size_t index) {
  Scan single = scan.of_laser(index);
  if (rig.settings.coordinates == Coordinates::fixed && single.stamp.pose)
    move_points(single.points, to_isometry(*single.stamp.pose).inverse());
  return single;
}

std::vector<Result> LaserSplitter::split(const Result& result) {
  const Rig& rig = result.setup->rig;
  if (rig.lasers.empty() && rig.settings.coordinates != Coordinates::fixed) return {result};
  if (result.setup != whole_) {
    by_laser_.clear();
    for (std::size_t i = 0; i < rig.laser_count(); ++i) {
      by_laser_.push_back(
          std::make_shared<const Setup>(Setup{rig_of_one_laser(rig, i), result.setup->background}));
    }
    whole_ = result.setup;
  }
  std::vector<Result> results;
  for (std::size_t i = 0; i < by_laser_.size(); ++i) {
    results.push_back({shot_of_laser(result.shot, rig, i), scan_of_one_laser(result.scan, rig, i),
                       by_laser_[i], result.deadline, result.floor_warning, result.lacks_pose});
  }
  return results;
}

}  // namespace rangeline
