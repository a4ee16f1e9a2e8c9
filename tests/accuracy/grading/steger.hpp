#pragma once

#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace rangeline::accuracy {

/// Steger's line detector (IEEE PAMI 20(2), 1998), with which our stripe centres are compared. It
/// only refines given positions, and does not search for the stripe.
///
/// The stripe must run across the columns of `luma`. For each of the `guesses`, this returns the
/// row at which a ridge crosses that column within `reach_px` of the guess, or NaN if none does.
/// `sigma_px` is the scale of the Gaussian derivatives.
std::vector<double> steger_rows(const cv::Mat1f& luma, std::span<const cv::Point2d> guesses,
                                double reach_px, double sigma_px);

}  // namespace rangeline::accuracy
