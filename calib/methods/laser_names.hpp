#pragma once

#include <vector>

#include "calib/fit/laser_planes.hpp"

namespace rangeline::calib {

/// A laser that the views show, and the entry that it gets in the rig's list.
struct NamedLaser {
  FoundLaser found;
  Laser laser;  ///< It has its colour, but not yet its plane.
};

/// Chooses `count` of the lasers that were found, and returns them in the order of the new list.
/// There must be that many, and `rig` must have no more.
///
/// Each laser of `rig` keeps its name, its settings and its switch. It is recognised by the name of
/// its turn, or else by its colour and its earlier plane, or by a name such as "left", or at last
/// by the order of the pictures. New lasers are named by where they sit. What was assumed or
/// corrected is added to the report.
std::vector<NamedLaser> name_lasers(std::vector<FoundLaser> found, std::size_t count,
                                    const Rig& rig, Report& report);

}  // namespace rangeline::calib
