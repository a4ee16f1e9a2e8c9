#pragma once

#include "calib/turntable/turn_stripes.hpp"
#include "calib/turntable/turntable_options.hpp"

/// Finds a turntable's axis from whatever marks turn with it.
namespace rangeline::calib {

/// Follows the marks through the pictures, and gives the result a scale from the stripes, from
/// `given`, or from the rig. Adds the marks' facts to the report. Throws a Refusal
/// if no marks turn about one axis, if they leave the step in doubt, or if nothing gives a scale.
MeasuredTurn measure_mark_turn(const TurnPictures& pictures, const std::vector<TurnStripe>& stripes,
                               const Rig& rig, const TurntableOptions& given, Report& report);

/// Follows the marks around an axis that a board has given, and returns those that agree with it.
std::vector<TurningPoint> marks_around(const TurnPictures& pictures,
                                       const MeasuredTurn& board_turn);

}  // namespace rangeline::calib
