#pragma once

#include "rangeline/rig.hpp"

namespace rangeline {

/// Prepares a rig to be `saved` after a run on the simulator. The simulator has supplied any
/// calibration or mounting that the user's `own` rig lacks, and those would give wrong ranges on a
/// real camera. So a mounting that is still as it was at the run's `start` is removed from a
/// calibrated rig, unless a setting needs it. If any of the simulator's geometry remains, this
/// marks the rig as one for practice, and returns true.
bool mark_simulated_geometry(Rig& saved, const Rig& own, const Rig& start);

}  // namespace rangeline
