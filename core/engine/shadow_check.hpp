#pragma once

#include "core/engine/searched_frame.hpp"

namespace rangeline {

/// Marks short runs of points as `ambiguous` if they claim an obstacle that casts no shadow.
///
/// Anything that stands in the sheet of light interrupts the stripe on the surface behind it. A red
/// cable or a glint can outscore the true stripe on a few lines, and would pass for a thin pole,
/// but then the stripe behind is unbroken. A run is also rejected if the picture shows that it is
/// only part of a longer line.
///
/// The scan must have ranges, and its scan lines must be the frame's columns or rows.
void reject_runs_without_shadow(Scan& scan, const SearchedFrame& searched,
                                std::optional<double> laser_hue_deg);

}  // namespace rangeline
