#pragma once

#include <string>
#include <vector>

#include "calib/fit/bundle.hpp"
#include "calib/fit/hand_eye.hpp"
#include "calib/methods/hand_eye_calibration.hpp"

/// Checks an arm's poses against the pictures. A fault of the whole list is refused and not
/// corrected, since the same program will write the poses for a sweep, where nothing could reveal
/// it.
namespace rangeline::calib {

/// Throws a Refusal unless the flange turns about two axes or more.
void require_two_axes(const std::vector<Eigen::Isometry3d>& flanges);

/// Returns the solution on which the views agree. `boards` are whole and posed, with centred marks.
/// Throws a Refusal if there is none, and names the fault if the poses fit once they are read in
/// another way: inverted, in another unit, with the quaternion in another order, or shifted by one.
HandEyeConsensus consensus_on_poses(const std::vector<ArmView>& views,
                                    const std::vector<Surface>& boards, BoardSymmetry symmetry);

/// Formats a position, as in "(30.0, -12.5, 80.1) mm".
std::string position_mm_text(const Eigen::Vector3d& position_m);

}  // namespace rangeline::calib
