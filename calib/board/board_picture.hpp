#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>

#include "calib/model/calibration_options.hpp"
#include "calib/model/laser_finder.hpp"
#include "rangeline/frame.hpp"

/// Prepares grey pictures in which a board is easier to find and to measure than in the frame.
namespace rangeline::calib {

/// The colour channel in which a laser of this hue is faintest. Without a hue, the frame in grey.
cv::Mat1b least_lit_channel(const Frame& frame, std::optional<double> laser_hue_deg);

/// A percentile of the grey levels: the level below which this share of the pixels lies.
double level_below(const cv::Mat1b& picture, double share);

/// A copy whose longer side is at most `side_px`, brightened if the picture is dark.
cv::Mat1b reduced(const cv::Mat1b& picture, int side_px);

/// Divides each pixel by the median of its surroundings, which brings out a dark board in a bright
/// room.
cv::Mat1b evenly_lit(const cv::Mat1b& picture);

/// Paints over each stripe by interpolating between its two sides, because a bright stripe cuts the
/// board in two.
cv::Mat1b without_stripe(const cv::Mat1b& picture, std::span<const LaserObservation> stripes);

/// A slightly blurred copy for sub-pixel measurement, with NaN where a stripe hides the board.
cv::Mat1f masked_for_refinement(const cv::Mat1b& picture,
                                std::span<const LaserObservation> stripes);

/// Finds the point near `start` about which the picture has 180° rotational symmetry within
/// `radius_px`. A chessboard's corner and a circle have that symmetry however they are tilted,
/// blurred or exposed. Disturbed pixels get little weight, and NaNs are skipped. Returns nothing if
/// there is no such point.
std::optional<Pixel> centre_of_symmetry(const cv::Mat1f& picture, const Pixel& start,
                                        double radius_px);

}  // namespace rangeline::calib
