#pragma once

#include <string>

#include "core/sweep/join/start_search.hpp"

namespace rangeline::joining {

/// The motion after the global search, and the calibration after correcting any mistake in it.
struct CheckedMotion {
  TableMotion calibrated;
  TableMotion rough;
  bool direction_settled = false;  ///< The data rule out the opposite direction of turning.
};

/// Searches for the motion with the step as it was given, with the opposite sign, and, if a scan
/// takes several frames, with the step counted for each scan. It departs from the given step only
/// if the data clearly contradict that, and then adds a note. It changes the profiles' poses.
CheckedMotion search_with_step_mistakes(PosedProfiles& profiles, const TablePoints& table,
                                        const TableMotion& given, std::vector<std::string>& notes,
                                        const SweepStage& stage);

}  // namespace rangeline::joining
