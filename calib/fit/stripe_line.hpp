#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>
#include <vector>

#include "calib/fit/bundle.hpp"
#include "calib/model/calibration_options.hpp"
#include "rangeline/rig.hpp"

/// Separates the stripe on a board or a wall from the stripe on the background, and finds the laser
/// plane that such stripes agree on.
namespace rangeline::calib {

/// The part of a stripe that lies on one flat surface, and so is straight once undistorted.
struct StripeLine {
  Pixels samples;             ///< A few points along the line, each the median of its stretch.
  Eigen::Vector3d first_ray;  ///< This and `last_ray` are the rays (x, y, 1) to the line's ends.
  Eigen::Vector3d last_ray;
  double weight = 0;      ///< The total weight of the line's inliers.
  double share = 0;       ///< `weight` as a share of the weight of all the stripe's points.
  double scatter_px = 0;  ///< The standard deviation of the inliers about the line.
};

/// How likely a point on the ray (x, y, 1) is to lie on the surface. A weight of 0 excludes it.
using RayWeight = std::function<double(const Eigen::Vector3d& ray)>;

/// Fits the line with the greatest weight of inliers to the undistorted points, by RANSAC and then
/// least squares. Returns nothing if the line has too few inliers.
std::optional<StripeLine> fit_stripe_line(const Pixels& stripe, const Lens& lens,
                                          const RayWeight& weight_of);

/// Fits a line to the part of a stripe that lies on the board or near it. If a `laser` plane is
/// given, only points near its intersection with the board's plane count.
std::optional<StripeLine> stripe_on_board(const Pixels& stripe, const Surface& board,
                                          const Lens& lens,
                                          const std::optional<Eigen::Vector3d>& laser = {});

/// A straight stripe, and the plane that it is thought to lie in.
struct PlacedLine {
  StripeLine line;
  Eigen::Vector3d surface;
};

/// The least-squares plane through the ends of both lines, as normal / distance.
Eigen::Vector3d plane_through(const PlacedLine& a, const PlacedLine& b);

/// Tries the plane through every pair of lines, and returns the plane that most lines agree with.
/// Returns nothing unless some two lines are coplanar and are distinct in the picture.
std::optional<Eigen::Vector3d> consensus_laser_plane(const std::vector<PlacedLine>& lines);

}  // namespace rangeline::calib
