#pragma once

#include "core/sim/truth.hpp"
#include "rangeline/scan.hpp"

namespace rangeline::testing {

/// Scans against the truth, over any number of frames.
struct Grade {
  static constexpr double right_within_px = 2;
  /// The detector takes lines in strips of this many, so a stripe may end that much early or late.
  static constexpr double strip_px = 8;

  double lines = 0;
  double graded = 0;  ///< Lines on which the truth asks for a point.
  double wrong = 0;
  /// Wrong or missing points, less those beside a break in the stripe, those that a pattern has
  /// pulled aside within its width, and those of lines that cross it twice.
  int unexplained = 0;
  double points = 0;
  double flying = 0;  ///< Points whose range is over 5% off that of every crossing of their line.
  double within_two_sigmas = 0;
  std::vector<double> misses_px;     ///< Of each point that was found.
  std::vector<double> range_errors;  ///< Of each point that was found, as a share.

  [[nodiscard]] double found() const { return static_cast<double>(range_errors.size()); }

  void add(const Scan& scan, const sim::Truth& truth, std::size_t first = 0,
           std::size_t stride = 1) {
    for (std::size_t line = first; line < scan.points.size(); line += stride, ++lines) {
      const Point& point = scan.points[line];
      const Eigen::Vector2d pixel(point.u_px, point.v_px);
      const auto crossing = truth.on(scan.lines->at(line));
      const auto closest = point.status == Status::ok ? truth.closest_to(pixel) : std::nullopt;
      const double miss_px = closest ? (closest->pixel - pixel).norm() : INFINITY;
      const bool asked = crossing && crossing->graded;
      graded += asked;
      if (point.status == Status::ok) {
        const auto is_at = [&](const std::optional<sim::TruePoint>& at) {
          return at && std::abs(point.range_m / at->range_m() - 1) <= 0.05;
        };
        ++points;
        // A line may cross the stripe twice, and `crossing` is only one of those places.
        flying += !is_at(crossing) && !(miss_px < 0.5 && is_at(closest));
      }
      if (miss_px > right_within_px) {
        const bool invented = point.status == Status::ok || point.status == Status::too_near;
        wrong += invented;
        if (invented) {
          unexplained += !(miss_px < point.width_px) && !near_break(truth, pixel);
        } else if (asked) {
          const bool tied = point.status == Status::ambiguous &&
                            crosses_again(truth, scan.lines->at(line), crossing->pixel);
          unexplained += !tied && !near_break(truth, crossing->pixel);
        }
      } else if (asked) {
        const bool same_piece = (crossing->pixel - pixel).norm() < 2 * right_within_px;
        const double true_m = (same_piece ? crossing : closest)->range_m();
        misses_px.push_back(miss_px);
        range_errors.push_back(std::abs(point.range_m / true_m - 1));
        within_two_sigmas += std::abs(point.range_m - true_m) <= 2 * point.sigma_m;
      }
    }
  }

  static bool crosses_again(sim::Truth truth, const Segment& line, const Eigen::Vector2d& pixel) {
    for (sim::TruePoint& point : truth.points)
      point.joined &= (point.pixel - pixel).norm() > right_within_px;
    return truth.on(line).has_value();
  }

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
