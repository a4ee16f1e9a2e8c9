#pragma once

#include <Eigen/Core>
#include <vector>

#include "rangeline/frame.hpp"

namespace rangeline {

/// A place where a stripe crosses one of the rows and columns that are sampled.
struct SketchPoint {
  int line = 0;  ///< Which of those rows and columns.
  Eigen::Vector2f pixel;
  /// How many grey levels brighter the point is than the same place in the other frame.
  float height = 0;
  Eigen::Vector3f added_rgb;  ///< The light that was added around the point.
};

/// A stripe, sampled on 32 rows and 32 columns. It takes a few milliseconds to find, and is enough
/// to tell whether a frame is lit, and by which laser.
using StripeSketch = std::vector<SketchPoint>;

/// Returns the narrow bright ridges that `frame` has and `other` lacks. The frames are registered
/// for motion and exposure first.
StripeSketch sketch_new_light(const Frame& frame, const Frame& other);

/// Returns the points that two sketches of the same frame both have.
StripeSketch common_points(const StripeSketch& a, const StripeSketch& b);

/// Removes stray points: those that do not continue on a neighbouring line, or that are much
/// fainter than the rest. If too few are left to make a stripe, the result is empty.
StripeSketch without_stray_points(const StripeSketch& sketch, Size frame_size);

/// Returns the sum of a stripe's heights.
float strength_of(const StripeSketch& stripe);

/// Returns the median distance from the points of the shorter stripe to the other stripe. It is
/// infinite if either is empty.
float stripe_distance_px(const StripeSketch& a, const StripeSketch& b);

}  // namespace rangeline
