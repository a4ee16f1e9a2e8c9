#pragma once

#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace rangeline::accuracy {

/// Steger's line detector (IEEE PAMI 20(2), 1998), as the peer for centres. It is told where to
/// look.
///
/// The stripe runs across the columns of `luma`. For each of the `guesses`, this gives the row at
/// which the ridge within `reach_px` of it crosses that column, or NaN if there is none. `sigma_px`
/// is that of the Gaussian whose derivatives are taken.
std::vector<double> steger_rows(const cv::Mat1f& luma, std::span<const cv::Point2d> guesses,
                                double reach_px, double sigma_px);

}  // namespace rangeline::accuracy
