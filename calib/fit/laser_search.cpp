// Finds the stripe on each board, and a first laser plane from those stripes.
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <tuple>

#include "calib/fit/stripe_line.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {

using Eigen::Vector3d;

double angle_from_line(const Vector3d& line, const Vector3d& ray) {
  return std::abs(line.dot(ray)) / line.head<2>().norm();
}

double angle_from_line(const Vector3d& line, const StripeLine& stripe) {
  return std::max(angle_from_line(line, stripe.first_ray), angle_from_line(line, stripe.last_ray));
}

double angle_between(const StripeLine& a, const StripeLine& b) {
  const auto& [shorter, longer] = std::minmax(a, b, [](const StripeLine& x, const StripeLine& y) {
    return (x.last_ray - x.first_ray).norm() < (y.last_ray - y.first_ray).norm();
  });
  return angle_from_line(longer.first_ray.cross(longer.last_ray), shorter);
}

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

Vector3d plane_through(const std::vector<const PlacedLine*>& lines) {
  Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
  Vector3d right_side = Vector3d::Zero();
  for (const PlacedLine* placed : lines) {
    for (const Vector3d& ray : {placed->line.first_ray, placed->line.last_ray}) {
      information += ray * ray.transpose();
      right_side += ray * placed->surface.dot(ray);
    }
  }
  return information.inverse() * right_side;
}

double agreement(const Vector3d& laser, const PlacedLine& placed) {
  const double error = angle_from_line(laser - placed.surface, placed.line) / agreement_rad;
  return error < 1 ? (1 - error * error) * std::sqrt(placed.line.weight) : 0.0;
}

Eigen::Vector2d position_on_board_m(const Vector3d& ray, const Pose& pose) {
  return (pose.axes().transpose() * (ray / pose.plane().dot(ray) - pose.origin_m)).head<2>();
}

std::size_t views_of_a_printed_line(const std::vector<Surface>& boards,
                                    const std::vector<PlacedLine>& lines) {
  // The line's distance from the pattern's centre, in pattern lengths, and its angle to the nearer
  // of the board's axes. Neither depends on the end from which the marks are numbered.
  std::vector<double> distances;
  std::vector<double> angles_rad;
  for (std::size_t i = 0; i < boards.size(); ++i) {
    Eigen::AlignedBox2d pattern;
    for (const Mark& mark : boards[i].marks) pattern.extend(mark.on_board_m);
    const auto line = Eigen::Hyperplane<double, 2>::Through(
        position_on_board_m(lines[i].line.first_ray, boards[i].pose),
        position_on_board_m(lines[i].line.last_ray, boards[i].pose));
    distances.push_back(line.absDistance(pattern.center()) / pattern.sizes().maxCoeff());
    angles_rad.push_back(std::asin(std::min(line.normal().cwiseAbs().minCoeff(), 1.0)));
  }
  const double distance = median(distances);
  const double angle_rad = median(angles_rad);
  constexpr double same_distance = 0.01;
  constexpr double same_angle_rad = 0.01;
  constexpr double least_tilt_deg = 8;
  std::vector<Surface> alike;
  for (std::size_t i = 0; i < boards.size(); ++i) {
    if (std::abs(distances[i] - distance) < same_distance &&
        std::abs(angles_rad[i] - angle_rad) < same_angle_rad)
      alike.push_back(boards[i]);
  }
  return 3 * alike.size() < 2 * boards.size() || tilt_spread_deg(alike) < least_tilt_deg
             ? 0
             : alike.size();
}

std::optional<Vector3d> consensus_laser_plane(const std::vector<PlacedLine>& lines) {
  std::optional<Vector3d> best;
  double most = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!are_distinct_lines(lines[i].line, lines[j].line)) continue;
      const Vector3d laser = plane_through({&lines[i], &lines[j]});
      if (agreement(laser, lines[i]) == 0 || agreement(laser, lines[j]) == 0) continue;
      double support = 0;
      for (const PlacedLine& placed : lines) support += agreement(laser, placed);
      if (support > most) std::tie(best, most) = std::pair(laser, support);
    }
  }
  return best;
}

}  // namespace rangeline::calib
