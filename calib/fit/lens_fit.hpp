#pragma once

#include <vector>

#include "calib/fit/bundle.hpp"

namespace rangeline::calib {

/// A lens without distortion, of a webcam's field of view: a start, or a stand-in.
Lens nominal_lens(Size size);

/// The boards' poses through a lens that stays as it is.
Bundle place_boards(std::vector<Surface> boards, const Lens& lens, Size size);

/// The lens and the boards' poses, by the simplest model of distortion that explains the marks.
Bundle fit_lens(const std::vector<Surface>& boards, Size size);

/// The widest angle between any two of the boards.
double tilt_spread_deg(const std::vector<Surface>& boards);

/// How far the marks of all surfaces typically lie from their prediction, along each axis.
double mark_scatter_px(const Bundle& bundle);

}  // namespace rangeline::calib
