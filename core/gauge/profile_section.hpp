#pragma once

#include <span>

#include "core/gauge/line_fit.hpp"
#include "core/gauge/profile.hpp"

namespace rangeline {

/// A straight piece of a profile, with the uncertainty of its fit.
struct Surface {
  FittedLine line;
  double sigma_level = 0;  ///< The standard deviation of the line's level at its centre.
  double sigma_rad = 0;    ///< The standard deviation of the line's angle.

  /// Returns the standard deviation of the line's level at `position`. It grows with the distance
  /// from the centre.
  [[nodiscard]] double sigma_at(const Eigen::Vector2d& position) const {
    return std::hypot(sigma_level, sigma_rad * line.direction.dot(position - line.centre));
  }
};

/// A circular piece of a profile, with the uncertainty of its fit.
struct Arc {
  Eigen::Vector2d centre;
  double radius = 0;
  double sigma_radius = 0;
  double sigma_apex = 0;  ///< The standard deviation of the level of the arc's top or bottom.
  double misfit = 0;      ///< See ProfileSection::misfit().
};

/// A run of a profile's points, such as those in a tool's window. It fits lines and arcs to them
/// robustly, and estimates the uncertainty of those fits. Lengths are in the profile's unit.
class ProfileSection {
 public:
  /// No line is fitted to fewer points than this.
  static constexpr std::size_t min_points = 5;

  /// `correlated_lines` is Profile::correlated_lines.
  ProfileSection(std::vector<SectionPoint> points, double correlated_lines);

  [[nodiscard]] const std::vector<SectionPoint>& points() const { return points_; }
  /// Returns the points from index `first` up to, but not including, `end`.
  [[nodiscard]] ProfileSection part(std::size_t first, std::size_t end) const;
  /// Returns these points followed by those of `other`.
  [[nodiscard]] ProfileSection joined(const ProfileSection& other) const;

  /// Fits a line. Returns nothing unless most of the points lie on it.
  [[nodiscard]] std::optional<Surface> surface() const;
  /// Fits a circular arc. Returns nothing unless most of the points lie on it.
  [[nodiscard]] std::optional<Arc> arc() const;

  /// Returns how far a point may lie from a fitted shape and still be an inlier.
  [[nodiscard]] double tolerance() const {
    constexpr double inlier_sigmas = 4;
    constexpr double min_tolerance_px = 0.4;
    return level_per_px_ * std::max(inlier_sigmas * sigma_px_, min_tolerance_px);
  }
  /// Returns the standard error of the mean of `count` points whose RMS residual is `scatter`,
  /// after a fit with `unknowns` parameters. It allows for the correlation of adjacent points.
  [[nodiscard]] double sigma_of_mean(double scatter, std::size_t count, int unknowns) const;
  /// Returns the points' mean distance from a shape, where `distance` gives that of one position.
  /// Each distance is truncated at twice the tolerance, so that outliers count little.
  template <typename Distance>
  [[nodiscard]] double misfit(Distance distance) const {
    double sum = 0;
    for (const SectionPoint& point : points_)
      sum += std::min(std::abs(distance(point.at)), 2 * tolerance());
    return sum / static_cast<double>(points_.size());
  }

 private:
  [[nodiscard]] std::vector<Eigen::Vector2d> positions() const;
  /// Returns the error that all points have in common, such as that from a printed line that runs
  /// along under the stripe. It is the part of the detector's sigma that does not show as
  /// `scatter`, and no averaging reduces it.
  [[nodiscard]] double shared_sigma(double scatter) const;

  std::vector<SectionPoint> points_;
  double correlated_lines_;
  double level_per_px_ = 0;  ///< The median over the points.
  double sigma_px_ = 0;      ///< The median over the points.
};

}  // namespace rangeline
