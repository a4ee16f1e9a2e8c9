#pragma once

#include "core/sweep/join/table_motion.hpp"
#include "core/sweep/statistics.hpp"
#include "core/sweep/work.hpp"

namespace rangeline::joining {

/// Some points on the top of a turntable, in the optical frame. There are none if it is not lit.
struct TablePoints {
  std::vector<Eigen::Vector3d> points_m;
  double sigma_m = 0;
};

/// Separates the object from the table and from the background, and counts those in the report. It
/// moves the motion's origin along the axis to the table, and turns the motion the right way up.
TablePoints isolate_on_turntable(PosedProfiles& profiles, TableMotion& motion, SweepReport& report,
                                 const SweepStage& stage);

}  // namespace rangeline::joining
