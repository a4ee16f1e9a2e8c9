#pragma once

#include <string>

#include "core/sweep/join/surface.hpp"
#include "core/sweep/join/turntable_scene.hpp"

namespace rangeline::joining {

/// How many samples of each pass are used to compare it with others in detail.
inline constexpr double compared_samples_per_pass = 12'000;

/// Returns the motion with which the runs, lasers and revolutions agree best, and adds notes on
/// what was corrected and on what the object's shape left open. It changes the profiles' poses.
TableMotion refine_motion(PosedProfiles& profiles, const TablePoints& table,
                          const TableMotion& given, std::vector<std::string>& notes,
                          const SweepStage& stage);

}  // namespace rangeline::joining
