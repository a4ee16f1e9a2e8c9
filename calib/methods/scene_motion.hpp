#pragma once

#include <Eigen/Core>

#include "rangeline/frame.hpp"

namespace rangeline::calib {

/// A frame's grey levels at a low resolution, which averages out most of the sensor's noise.
using Thumbnail = Eigen::ArrayXXf;
Thumbnail thumbnail_of(const Frame& frame);

/// Whether the camera has moved between two frames. The thumbnails are compared tile by tile, by
/// normalised cross-correlation. The camera has moved if over a third of the textured tiles differ,
/// across most of the picture's width. A person who walks by changes too few tiles, and a change of
/// exposure or a flickering lamp does not change the correlation.
bool camera_has_moved(const Thumbnail& before, const Thumbnail& after);

}  // namespace rangeline::calib
