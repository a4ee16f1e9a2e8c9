#include "core/rig/simulated_geometry.hpp"

#include "app/model/laser_edits.hpp"

namespace rangeline {

bool mark_simulated_geometry(Rig& saved, const Rig& own, const Rig& start) {
  if (own.calibrated() && !own.mounting && saved.mounting == start.mounting) {
    Rig without = saved;
    remove_mounting(without);
    if (without.settings == saved.settings && without.lasers == saved.lasers)
      saved = std::move(without);
  }
  const bool is_simulated =
      (saved.calibrated() && !own.calibrated()) || (saved.mounting && !own.mounting);
  saved.practice |= is_simulated;
  return is_simulated;
}

}  // namespace rangeline
