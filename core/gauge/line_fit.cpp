#include "core/gauge/line_fit.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline {
namespace {

/// Finds a first line in the manner of RANSAC, but tries every pair of a few evenly spaced anchor
/// points, so that the result is repeatable. A line's cost is the sum of the points' distances from
/// it, each truncated at `tolerance`.
FittedLine consensus_line(std::span<const Eigen::Vector2d> points, double tolerance) {
  // These two limits bound the time, however many points there are.
  constexpr std::size_t max_anchors = 24;
  constexpr std::size_t max_scored_points = 160;
  const std::size_t anchor_stride = points.size() / max_anchors + 1;
  const std::size_t stride = points.size() / max_scored_points + 1;
  FittedLine best{points.front(), Eigen::Vector2d::UnitX()};
  double best_cost = HUGE_VAL;
  for (std::size_t a = anchor_stride / 2; a < points.size(); a += anchor_stride) {
    for (std::size_t b = a + anchor_stride; b < points.size(); b += anchor_stride) {
      if (points[a] == points[b]) continue;
      const FittedLine line{points[a], (points[b] - points[a]).normalized()};
      double cost = 0;
      for (std::size_t i = 0; i < points.size(); i += stride)
        cost += std::min(std::abs(line.offset_of(points[i])), tolerance);
      if (cost >= best_cost) continue;
      best_cost = cost;
      best = line;
    }
  }
  return best;
}

}  // namespace

FittedLine line_through(std::vector<Eigen::Vector2d> points) {
  const auto count = static_cast<double>(points.size());
  FittedLine line{Eigen::Vector2d::Zero(), {}, std::move(points)};
  for (const Eigen::Vector2d& point : line.points) line.centre += point / count;
  Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
  for (const Eigen::Vector2d& point : line.points)
    spread += (point - line.centre) * (point - line.centre).transpose();
  // The line runs along the principal axis of the points' scatter matrix.
  const double angle_rad = std::atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 2;
  line.direction = {std::cos(angle_rad), std::sin(angle_rad)};
  for (const Eigen::Vector2d& point : line.points)
    line.scatter += std::pow(line.offset_of(point), 2) / count;
  line.scatter = std::sqrt(line.scatter);
  return line;
}

std::optional<FittedLine> robust_line(std::span<const Eigen::Vector2d> points, double tolerance) {
  if (points.size() < 3) return std::nullopt;
  FittedLine line = consensus_line(points, tolerance);
  // Each refit to the inliers may change which points are inliers.
  constexpr int refits = 3;
  for (int round = 0; round < refits; ++round) {
    std::vector<Eigen::Vector2d> inliers;
    std::ranges::copy_if(points, std::back_inserter(inliers), [&](const Eigen::Vector2d& point) {
      return std::abs(line.offset_of(point)) <= tolerance;
    });
    if (inliers.size() < 3) return std::nullopt;
    line = line_through(std::move(inliers));
  }
  return line;
}

std::vector<FittedLine> straight_parts(std::vector<Eigen::Vector2d> points, double tolerance,
                                       std::size_t min_points) {
  std::vector<FittedLine> parts;
  while (auto line = robust_line(points, tolerance)) {
    if (line->points.size() < min_points) break;
    // Points just outside the tolerance go too, or they would form a second, parallel line.
    constexpr double removed_tolerances = 1.5;
    std::erase_if(points, [&](const Eigen::Vector2d& point) {
      return std::abs(line->offset_of(point)) <= removed_tolerances * tolerance;
    });
    parts.push_back(std::move(*line));
  }
  return parts;
}

}  // namespace rangeline
