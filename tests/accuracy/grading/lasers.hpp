#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// What grade_lasers() renders: one frame of 1280x720 for each rig, scene and seed. The frames of
/// even seeds are compressed as JPEG.
struct LasersTrial {
  std::uint64_t first_seed = 1;
  int seeds = 6;
  std::vector<std::string> scenes{"room", "clutter"};
  std::string rig_filter;  ///< Only the rigs whose name contains this text are graded.
};

/// Grades rigs whose lasers are all on at once, with a row named "RIG: SCENE" for each rig and
/// scene. Each figure is a percentage over all the seeds, for the laser on which it is worst.
///
/// - "found": of the lines that should have a point, those with a point on the laser's own stripe.
/// - "ambiguous": of the same lines, those that are `ambiguous`.
/// - "wrong": of all lines, those with a point that is off the laser's own stripe.
/// - "wrong laser": the part of "wrong" whose point is on another laser's stripe.
/// - "found alone" and "wrong alone": as "found" and "wrong", in frames and with a rig that have
///   only this laser. They show how much of a shortfall is the detector's.
Table grade_lasers(const LasersTrial& trial);

}  // namespace rangeline::accuracy
