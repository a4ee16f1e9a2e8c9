#include "core/interfaces/frame_source.hpp"

#include <algorithm>

namespace rangeline {
namespace {

/// The stripe on a near target moves towards the laser's side of the lens, and y points down.
bool is_below_lens(const std::optional<LaserPlane>& plane) {
  return plane && plane->normal[1] * plane->distance_m > 0;
}

}  // namespace

SourceOptions source_options_for(const Rig& rig) {
  SourceOptions options{
      .camera = camera_request(rig), .fixed_geometry = rig.calibrated(), .rig = rig};
  for (std::size_t i = 0; i < rig.laser_count(); ++i)
    options.guarded = options.guarded || rig.of_laser(i).settings.guard_m;
  // With lasers on both sides of the lens, neither direction is the safer one.
  options.nearer_is_down = rig.lasers.empty()
                               ? is_below_lens(rig.laser_plane) ||
                                     (rig.angular && rig.angular->nearer_is == Direction::down)
                               : std::ranges::all_of(rig.lasers, is_below_lens, &Laser::plane);
  return options;
}

}  // namespace rangeline
