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

/// A stripe agrees with a laser plane if it is within this angle, a few pixels, of where the plane
/// predicts it.
inline constexpr double agreement_rad = 0.004;

/// The distance at z = 1, which is about the angle, from a line of the picture in homogeneous
/// coordinates to a ray, or to the farther end of a stripe.
double angle_from_line(const Eigen::Vector3d& line, const Eigen::Vector3d& ray);
double angle_from_line(const Eigen::Vector3d& line, const StripeLine& stripe);

/// The angle by which the shorter of two stripes strays from the line of the longer.
double angle_between(const StripeLine& a, const StripeLine& b);

/// Whether two stripes are different lines in the picture. The stripe on the background is the same
/// line in every picture, and projected on to any two boards it gives a perfect but false plane
/// through the lens.
inline bool are_distinct_lines(const StripeLine& a, const StripeLine& b) {
  return angle_between(a, b) > 3 * agreement_rad;
}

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

/// The least-squares plane through the ends of the lines, as normal / distance.
Eigen::Vector3d plane_through(const std::vector<const PlacedLine*>& lines);

/// How much a line speaks for a laser plane. It is 0 unless they agree.
double agreement(const Eigen::Vector3d& laser, const PlacedLine& placed);

/// Where a ray (x, y, 1) meets a board, in the board's own coordinates.
Eigen::Vector2d position_on_board_m(const Eigen::Vector3d& ray, const Pose& pose);

/// Counts the boards on which the line has the same place, if it has in two thirds of them although
/// they are tilted. Otherwise returns 0. A laser's line would move, so such a line is printed, or
/// shown on a screen. `boards` has the board of each line.
std::size_t views_of_a_printed_line(const std::vector<Surface>& boards,
                                    const std::vector<PlacedLine>& lines);

/// Tries the plane through every pair of lines, and returns the plane that most lines agree with.
/// Returns nothing unless some two lines are coplanar and are distinct in the picture.
std::optional<Eigen::Vector3d> consensus_laser_plane(const std::vector<PlacedLine>& lines);

}  // namespace rangeline::calib
