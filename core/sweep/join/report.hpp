#pragma once

#include "core/sweep/join/surface.hpp"
#include "core/sweep/join/table_motion.hpp"

namespace rangeline::joining {

/// Throws an Error that says where the points have gone, if there are none.
void require_points(const PosedProfiles& profiles, const SweepReport& report);

/// Measures the gap with the given motion and with the refined one, on the same points and in the
/// same way. It leaves the profiles with the refined motion.
void report_gaps(PosedProfiles& profiles, const std::optional<TableMotion>& given,
                 const std::optional<TableMotion>& refined, SweepReport& report,
                 const SweepStage& stage);

/// Adds a note if the gap is far wider than the points' sigmas explain.
void note_large_gap(const Surfaces& surfaces, SweepReport& report);

void report_motion(const TableMotion& motion, const Turntable& given, SweepReport& report);

}  // namespace rangeline::joining
