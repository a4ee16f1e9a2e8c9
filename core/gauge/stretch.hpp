#pragma once

#include <span>

#include "core/gauge/line_fit.hpp"
#include "core/gauge/profile.hpp"

namespace rangeline {

/// A straight piece of a profile, and how well it is known.
struct Surface {
  FittedLine line;
  double sigma_level = 0;  ///< At its centre.
  double sigma_rad = 0;

  [[nodiscard]] double sigma_at(const Eigen::Vector2d& place) const {
    return std::hypot(sigma_level, sigma_rad * line.direction.dot(place - line.centre));
  }
};

struct Arc {
  Eigen::Vector2d centre;
  double radius = 0;
  double sigma_radius = 0;
  double sigma_apex = 0;
  double misfit = 0;  ///< See Stretch::misfit().
};

/// Some of a profile's points, in their order, and the shapes that can be fitted to them.
class Stretch {
 public:
  static constexpr std::size_t least_points = 5;

  Stretch(std::vector<ProfilePoint> points, double correlated_lines);

  [[nodiscard]] const std::vector<ProfilePoint>& points() const { return points_; }
  [[nodiscard]] Stretch part(std::size_t first, std::size_t end) const;
  [[nodiscard]] Stretch joined(const Stretch& other) const;

  /// Nothing unless most points lie on it.
  [[nodiscard]] std::optional<Surface> surface() const;
  [[nodiscard]] std::optional<Arc> arc() const;

  /// What a pixel comes to in levels, and how far a single point may lie off its surface.
  [[nodiscard]] double per_px() const { return per_px_; }
  [[nodiscard]] double tolerance() const { return per_px_ * std::max(4 * sigma_px_, 0.4); }
  /// Of the mean of `count` points that scatter so about a shape with `unknowns` fitted values.
  [[nodiscard]] double sigma_of_mean(double scatter, std::size_t count, int unknowns) const;
  /// The points' mean distance from a shape, which outliers cannot drive up.
  template <typename Distance>
  [[nodiscard]] double misfit(Distance distance) const {
    double sum = 0;
    for (const ProfilePoint& point : points_)
      sum += std::min(std::abs(distance(point.at)), 2 * tolerance());
    return sum / static_cast<double>(points_.size());
  }

 private:
  [[nodiscard]] std::vector<Eigen::Vector2d> places() const;
  /// The error that all points have in common, as from print that runs along under the stripe. It
  /// is the part of their own sigma that does not show as `scatter`, and no averaging reduces it.
  [[nodiscard]] double shared_sigma(double scatter) const;

  std::vector<ProfilePoint> points_;
  double correlated_lines_;
  double per_px_ = 0;
  double sigma_px_ = 0;
};

}  // namespace rangeline
