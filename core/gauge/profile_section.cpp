#include "core/gauge/profile_section.hpp"

#include <Eigen/Dense>

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;

/// A line or an arc is accepted only if at least this share of the points are its inliers.
constexpr double min_inlier_share = 0.6;

/// Fits a circle by linear least squares on its equation (Kåsa's method), which is exact for three
/// points.
Arc algebraic_circle(std::span<const Vector2d> points) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right_side = Eigen::Vector3d::Zero();
  for (const Vector2d& point : points) {
    const Vector2d from_first = point - points.front();
    const Eigen::Vector3d row = from_first.homogeneous();
    normal += row * row.transpose();
    right_side += row * from_first.squaredNorm();
  }
  const Eigen::Vector3d solution = normal.inverse() * right_side;
  const Vector2d centre = solution.head<2>() / 2;
  return {points.front() + centre, std::sqrt(solution.z() + centre.squaredNorm())};
}

double distance_from_arc(const Arc& arc, const Vector2d& point) {
  return (point - arc.centre).norm() - arc.radius;
}

}  // namespace

ProfileSection::ProfileSection(std::vector<SectionPoint> points, double correlated_lines)
    : points_(std::move(points)), correlated_lines_(correlated_lines) {
  std::vector<double> scales;
  std::vector<double> sigmas_px;
  for (const SectionPoint& point : points_) {
    scales.push_back(point.level_per_px);
    sigmas_px.push_back(point.sigma_px);
  }
  level_per_px_ = median(scales);
  sigma_px_ = median(sigmas_px);
}

ProfileSection ProfileSection::part(std::size_t first, std::size_t end) const {
  const std::span some = std::span(points_).subspan(first, end - first);
  return {{some.begin(), some.end()}, correlated_lines_};
}

ProfileSection ProfileSection::joined(const ProfileSection& other) const {
  std::vector<SectionPoint> both = points_;
  both.insert(both.end(), other.points_.begin(), other.points_.end());
  return {both, correlated_lines_};
}

std::vector<Vector2d> ProfileSection::positions() const {
  std::vector<Vector2d> positions(points_.size());
  std::ranges::transform(points_, positions.begin(), &SectionPoint::at);
  return positions;
}

double ProfileSection::sigma_of_mean(double scatter, std::size_t count, int unknowns) const {
  // A fit to few independent points underestimates their scatter. So a share of the detector's own
  // sigma is pooled in as a prior, with the weight of one more point.
  constexpr double prior_sigma_share = 0.3;
  const double independent = std::max(static_cast<double>(count) / correlated_lines_, 1.0);
  const double stated = prior_sigma_share * sigma_px_ * level_per_px_;
  const double variance = (independent * scatter * scatter + stated * stated) /
                          (std::max(independent - unknowns, 0.0) + 1);
  return std::sqrt(variance / independent);
}

double ProfileSection::shared_sigma(double scatter) const {
  // Even where scatter explains all of the detector's sigma, this share is taken to be common.
  constexpr double min_shared_share = 0.25;
  const double stated = sigma_px_ * level_per_px_;
  return std::max(std::sqrt(std::max(stated * stated - scatter * scatter, 0.0)),
                  min_shared_share * stated);
}

std::optional<Surface> ProfileSection::surface() const {
  if (points_.size() < min_points) return std::nullopt;
  const std::vector<Vector2d> all = positions();
  // A rough surface needs a wider tolerance, so widen it until enough points are inliers.
  for (const double roughness : {1, 2, 4}) {
    auto line = robust_line(all, roughness * tolerance());
    if (!line || static_cast<double>(line->points.size()) <
                     min_inlier_share * static_cast<double>(all.size()))
      continue;
    // Points near an edge can be biased and still lie within the tolerance. So refit with a
    // tolerance that follows the scatter that was actually found.
    constexpr double refit_scatters = 2.5;
    constexpr double refit_margin_px = 0.02;  // Keeps the points of a noiseless line.
    line =
        robust_line(line->points, refit_scatters * line->scatter + refit_margin_px * level_per_px_)
            .value_or(*line);
    double mean_square_extent = 0;
    for (const Vector2d& point : line->points)
      mean_square_extent +=
          (point - line->centre).squaredNorm() / static_cast<double>(line->points.size());
    const double sigma = sigma_of_mean(line->scatter, line->points.size(), 2);
    return Surface{*line, std::hypot(sigma, shared_sigma(line->scatter)),
                   sigma / std::sqrt(mean_square_extent)};
  }
  return std::nullopt;
}

std::optional<Arc> ProfileSection::arc() const {
  constexpr std::size_t anchors = 10;
  if (points_.size() < anchors) return std::nullopt;
  const std::vector<Vector2d> all = positions();
  const auto anchor = [&](std::size_t i) { return all[(2 * i + 1) * all.size() / (2 * anchors)]; };
  const auto misfit_of = [&](const Arc& arc) {
    return misfit([&](const Vector2d& at) { return distance_from_arc(arc, at); });
  };
  // Start from the best circle through three well separated anchor points. The anchors are evenly
  // spaced, so that the result is repeatable.
  Arc arc{.misfit = HUGE_VAL};
  for (std::size_t a = 0; a < anchors; ++a) {
    for (std::size_t c = a + 4; c < anchors; ++c) {
      Arc candidate = algebraic_circle(std::array{anchor(a), anchor((a + c) / 2), anchor(c)});
      candidate.misfit = misfit_of(candidate);
      if (candidate.misfit < arc.misfit) arc = candidate;
    }
  }
  if (std::isinf(arc.misfit)) return std::nullopt;

  // Refine the centre and the radius by Gauss-Newton steps on the inliers' geometric distances.
  constexpr int iterations = 5;
  Eigen::Matrix3d covariance;
  std::vector<double> residuals;
  for (int round = 0; round < iterations; ++round) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d right_side = Eigen::Vector3d::Zero();
    residuals.clear();
    for (const Vector2d& point : all) {
      const double residual = distance_from_arc(arc, point);
      if (!(std::abs(residual) <= std::max(tolerance(), 3 * arc.misfit))) continue;
      const Eigen::Vector3d gradient = (point - arc.centre).normalized().homogeneous();
      normal += gradient * gradient.transpose();
      right_side += gradient * residual;
      residuals.push_back(residual);
    }
    if (static_cast<double>(residuals.size()) < min_inlier_share * static_cast<double>(all.size()))
      return std::nullopt;
    covariance = normal.inverse() * static_cast<double>(residuals.size());
    const Eigen::Vector3d step = normal.inverse() * right_side;
    arc.centre += step.head<2>();
    arc.radius += step.z();
  }
  arc.misfit = misfit_of(arc);
  if (!(arc.misfit < tolerance())) return std::nullopt;
  const double sigma = sigma_of_mean(rms(residuals), residuals.size(), 3);
  // The apex lies at the centre's level plus or minus the radius. This is that level's gradient.
  const Eigen::Vector3d apex(0, all[all.size() / 2].y() > arc.centre.y() ? 1 : -1, 1);
  arc.sigma_radius = sigma * std::sqrt(covariance(2, 2));
  arc.sigma_apex =
      std::hypot(sigma * std::sqrt(apex.dot(covariance * apex)), shared_sigma(rms(residuals)));
  return arc;
}

}  // namespace rangeline
