#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "calib/pixels.hpp"

namespace rangeline::calib {

/// The point near `start` around which the picture, within `radius_px`, looks the same when turned
/// by half a turn. That holds for a chessboard's corner and for a circle, however tilted, blurred
/// or exposed, and pixels that are spoilt are outvoted, or skipped if they are NaN. Nothing if
/// there is no such point.
std::optional<Pixel> centre_of_symmetry(const cv::Mat1f& picture, const Pixel& start,
                                        double radius_px);

}  // namespace rangeline::calib
