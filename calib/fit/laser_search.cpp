// Finds the stripe on each board, and a first laser plane from those stripes.
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <tuple>

#include "calib/fit/stripe_line.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;

/// A stripe agrees with a laser plane if it is within this angle, a few pixels, of where the plane
/// predicts it.
constexpr double agreement_rad = 0.004;

/// The distance at z = 1, which is about the angle, between a ray and a line of the picture in
/// homogeneous coordinates.
double angle_from_line(const Vector3d& line, const Vector3d& ray) {
  return std::abs(line.dot(ray)) / line.head<2>().norm();
}

double angle_from_line(const Vector3d& line, const StripeLine& stripe) {
  return std::max(angle_from_line(line, stripe.first_ray), angle_from_line(line, stripe.last_ray));
}

/// Whether two stripes are different lines in the picture. The stripe on the background is the same
/// line in every picture, and projected on to any two boards it gives a perfect but false plane
/// through the lens.
bool are_distinct_lines(const StripeLine& a, const StripeLine& b) {
  const auto& [shorter, longer] = std::minmax(a, b, [](const StripeLine& x, const StripeLine& y) {
    return (x.last_ray - x.first_ray).norm() < (y.last_ray - y.first_ray).norm();
  });
  return angle_from_line(longer.first_ray.cross(longer.last_ray), shorter) > 3 * agreement_rad;
}

}  // namespace

std::optional<StripeLine> stripe_on_board(const Pixels& stripe, const Surface& board,
                                          const Lens& lens, const std::optional<Vector3d>& laser) {
  Eigen::AlignedBox2d pattern;
  for (const Mark& mark : board.marks) pattern.extend(mark.on_board_m);
  const double side_m = pattern.sizes().maxCoeff();
  const Vector3d plane = board.pose.plane();
  const Eigen::Matrix3d axes = board.pose.axes();

  return fit_stripe_line(stripe, lens, [&](const Vector3d& ray) {
    if (plane.dot(ray) <= 0) return 0.0;
    if (laser && angle_from_line(*laser - plane, ray) > agreement_rad) return 0.0;
    const Vector3d on_board = axes.transpose() * (ray / plane.dot(ray) - board.pose.origin_m);
    // The size of the paper is not known, so a point weighs less the farther it is from the
    // pattern. The weight is halved at an eighth of the pattern's length, and is 0 beyond a whole
    // length.
    const double sides_away = pattern.exteriorDistance(on_board.head<2>()) / side_m;
    return sides_away > 1 ? 0.0 : 1 / (1 + std::pow(8 * sides_away, 2));
  });
}

Vector3d plane_through(const PlacedLine& a, const PlacedLine& b) {
  Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
  Vector3d right_side = Vector3d::Zero();
  for (const PlacedLine* placed : {&a, &b}) {
    for (const Vector3d& ray : {placed->line.first_ray, placed->line.last_ray}) {
      information += ray * ray.transpose();
      right_side += ray * placed->surface.dot(ray);
    }
  }
  return information.inverse() * right_side;
}

std::optional<Vector3d> consensus_laser_plane(const std::vector<PlacedLine>& lines) {
  const auto agreement = [](const Vector3d& laser, const PlacedLine& placed) {
    const double error = angle_from_line(laser - placed.surface, placed.line) / agreement_rad;
    return error < 1 ? (1 - error * error) * std::sqrt(placed.line.weight) : 0.0;
  };
  std::optional<Vector3d> best;
  double most = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!are_distinct_lines(lines[i].line, lines[j].line)) continue;
      const Vector3d laser = plane_through(lines[i], lines[j]);
      if (agreement(laser, lines[i]) == 0 || agreement(laser, lines[j]) == 0) continue;
      double support = 0;
      for (const PlacedLine& placed : lines) support += agreement(laser, placed);
      if (support > most) std::tie(best, most) = std::pair(laser, support);
    }
  }
  return best;
}

}  // namespace rangeline::calib
