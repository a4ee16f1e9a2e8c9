#include "core/interfaces/frame_source.hpp"

namespace rangeline {

SourceOptions source_options_for(const Rig& rig) {
  // The stripe on a near target moves towards the laser's side of the lens, and y points down.
  return {.camera = camera_request(rig),
          .fixed_geometry = rig.calibrated(),
          .guarded = rig.settings.guard_m.has_value(),
          .nearer_is_down = rig.laser_plane
                                ? rig.laser_plane->normal[1] * rig.laser_plane->distance_m > 0
                                : rig.angular && rig.angular->nearer_is == Direction::down};
}

}  // namespace rangeline
