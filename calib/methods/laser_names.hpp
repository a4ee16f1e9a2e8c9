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
/// `found` must have at least `count` lasers, and `rig` at most `count`.
///
/// Each laser of `rig` keeps its place in the list, its name, its settings and its switch. It is
/// recognised by these clues, the strongest first: the source's record of which laser was on, its
/// colour, its earlier plane, a name that gives its position such as "left", and the order of the
/// pictures. New lasers follow, in the order of the pictures if they were on in turn, and are named
/// by where they sit. What was assumed or corrected is added to the report.
std::vector<NamedLaser> name_lasers(std::vector<FoundLaser> found, std::size_t count,
                                    const Rig& rig, Report& report);

}  // namespace rangeline::calib
