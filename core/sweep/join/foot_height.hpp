#pragma once

#include "core/sweep/join/table_motion.hpp"

namespace rangeline::joining {

/// For a table that the laser does not light: returns the height of the object's foot in the cloud,
/// if that is better evidence of the table's height than the calibration is, and otherwise 0. The
/// profiles must be posed with `refined`.
double unlit_table_height_m(const PosedProfiles& profiles, const TableMotion& given,
                            const TableMotion& refined);

}  // namespace rangeline::joining
