#pragma once

#include "core/sim/truth.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::testing {

/// Compares scans with the simulator's ground truth, and accumulates the results over any number of
/// frames.
struct Grade {
  /// A point is correct if it is within this distance of the true stripe.
  static constexpr double right_within_px = 2;
  /// The detector works on strips of this many lines, so a stripe may end that much too early or
  /// too late.
  static constexpr double strip_px = 8;

  double lines = 0;   ///< The scan lines that were examined.
  double graded = 0;  ///< The lines on which the ground truth requires a point.
  double wrong = 0;   ///< Points, or `too_near` results, that are not on the true stripe.
  /// Wrong or missing points without an accepted excuse. The excuses are a nearby break in the
  /// stripe, an error smaller than the stripe's width, and an `ambiguous` result on a line that
  /// crosses the stripe twice.
  int unexplained = 0;
  double points = 0;  ///< All points with the status `ok`.
  /// Points whose range is more than 5% from that of every true crossing of their line.
  double flying = 0;
  double within_two_sigmas = 0;      ///< Found points whose error is at most twice their sigma.
  std::vector<double> misses_px;     ///< The position error of each found point.
  std::vector<double> range_errors;  ///< The relative range error of each found point.

  /// Returns how many of the `graded` lines have a correct point.
  [[nodiscard]] double found() const { return static_cast<double>(range_errors.size()); }

  /// Grades every `stride`th line of a scan, starting at line `first`.
  void add(const Scan& scan, const sim::Truth& truth, std::size_t first = 0,
           std::size_t stride = 1) {
    for (std::size_t line = first; line < scan.points.size(); line += stride, ++lines) {
      const Point& point = scan.points[line];
      const Eigen::Vector2d pixel(point.u_px, point.v_px);
      const auto crossing = truth.crossing_of(scan.lines->at(line));
      const auto closest = point.status == Status::ok ? truth.closest_to(pixel) : std::nullopt;
      const double miss_px = closest ? (closest->pixel - pixel).norm() : INFINITY;
      const bool is_required = crossing && crossing->graded;
      graded += is_required;
      if (point.status == Status::ok) {
        const auto is_at = [&](const std::optional<sim::TruePoint>& at) {
          return at && std::abs(point.range_m / at->range_m() - 1) <= 0.05;
        };
        ++points;
        // A line may cross the stripe twice, and `crossing` is only one of those places.
        flying += !is_at(crossing) && !(miss_px < 0.5 && is_at(closest));
      }
      if (miss_px > right_within_px) {
        const bool is_false_point = point.status == Status::ok || point.status == Status::too_near;
        wrong += is_false_point;
        if (is_false_point) {
          unexplained += !(miss_px < point.width_px) && !near_break(truth, pixel);
        } else if (is_required) {
          const bool tied = point.status == Status::ambiguous &&
                            crosses_again(truth, scan.lines->at(line), crossing->pixel);
          unexplained += !tied && !near_break(truth, crossing->pixel);
        }
      } else if (is_required) {
        const bool same_piece = (crossing->pixel - pixel).norm() < 2 * right_within_px;
        const double true_m = (same_piece ? crossing : closest)->range_m();
        misses_px.push_back(miss_px);
        range_errors.push_back(std::abs(point.range_m / true_m - 1));
        within_two_sigmas += std::abs(point.range_m - true_m) <= 2 * point.sigma_m;
      }
    }
  }

  /// Returns whether the true stripe crosses the line anywhere other than at `pixel`.
  static bool crosses_again(sim::Truth truth, const Segment& line, const Eigen::Vector2d& pixel) {
    for (sim::TruePoint& point : truth.points)
      point.joined &= (point.pixel - pixel).norm() > right_within_px;
    return truth.crossing_of(line).has_value();
  }

  /// Returns whether a pixel is within about one strip of an end of a piece of the true stripe.
  static bool near_break(const sim::Truth& truth, const Eigen::Vector2d& pixel) {
    const auto& points = truth.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const bool is_end = !points[i].joined || i + 1 == points.size() || !points[i + 1].joined;
      if (is_end && (points[i].pixel - pixel).norm() <= strip_px + right_within_px) return true;
    }
    return false;
  }
};

}  // namespace rangeline::testing
