#include "core/gauge/stretch.hpp"

#include <Eigen/Dense>

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;

constexpr double least_share = 0.6;

/// The circle whose equation the points meet best: exact for three.
Arc algebraic_circle(std::span<const Vector2d> points) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d pull = Eigen::Vector3d::Zero();
  for (const Vector2d& point : points) {
    const Vector2d from_first = point - points.front();
    const Eigen::Vector3d row = from_first.homogeneous();
    normal += row * row.transpose();
    pull += row * from_first.squaredNorm();
  }
  const Eigen::Vector3d solution = normal.inverse() * pull;
  const Vector2d centre = solution.head<2>() / 2;
  return {points.front() + centre, std::sqrt(solution.z() + centre.squaredNorm())};
}

double distance_from(const Arc& arc, const Vector2d& point) {
  return (point - arc.centre).norm() - arc.radius;
}

}  // namespace

Stretch::Stretch(std::vector<ProfilePoint> points, double correlated_lines)
    : points_(std::move(points)), correlated_lines_(correlated_lines) {
  std::vector<double> scales;
  std::vector<double> sigmas_px;
  for (const ProfilePoint& point : points_) {
    scales.push_back(point.per_px);
    sigmas_px.push_back(point.sigma_px);
  }
  per_px_ = median(scales);
  sigma_px_ = median(sigmas_px);
}

Stretch Stretch::part(std::size_t first, std::size_t end) const {
  const std::span some = std::span(points_).subspan(first, end - first);
  return {{some.begin(), some.end()}, correlated_lines_};
}

Stretch Stretch::joined(const Stretch& other) const {
  std::vector<ProfilePoint> both = points_;
  both.insert(both.end(), other.points_.begin(), other.points_.end());
  return {both, correlated_lines_};
}

std::vector<Vector2d> Stretch::places() const {
  std::vector<Vector2d> places(points_.size());
  std::ranges::transform(points_, places.begin(), &ProfilePoint::at);
  return places;
}

double Stretch::sigma_of_mean(double scatter, std::size_t count, int unknowns) const {
  // A fit to few independent points hides their scatter, so the detector's own figure has a say.
  const double independent = std::max(static_cast<double>(count) / correlated_lines_, 1.0);
  const double stated = 0.3 * sigma_px_ * per_px_;
  const double variance = (independent * scatter * scatter + stated * stated) /
                          (std::max(independent - unknowns, 0.0) + 1);
  return std::sqrt(variance / independent);
}

double Stretch::shared_sigma(double scatter) const {
  constexpr double least_shared_share = 0.25;
  const double stated = sigma_px_ * per_px_;
  return std::max(std::sqrt(std::max(stated * stated - scatter * scatter, 0.0)),
                  least_shared_share * stated);
}

std::optional<Surface> Stretch::surface() const {
  if (points_.size() < least_points) return std::nullopt;
  const std::vector<Vector2d> all = places();
  for (const double roughness : {1, 2, 4}) {
    auto line = robust_line(all, roughness * tolerance());
    if (!line ||
        static_cast<double>(line->points.size()) < least_share * static_cast<double>(all.size()))
      continue;
    // Near an edge, points stray by less than the tolerance and still by more than the rest.
    line = robust_line(line->points, 2.5 * line->scatter + 0.02 * per_px_).value_or(*line);
    double spread = 0;
    for (const Vector2d& point : line->points)
      spread += (point - line->centre).squaredNorm() / static_cast<double>(line->points.size());
    const double sigma = sigma_of_mean(line->scatter, line->points.size(), 2);
    return Surface{*line, std::hypot(sigma, shared_sigma(line->scatter)),
                   sigma / std::sqrt(spread)};
  }
  return std::nullopt;
}

std::optional<Arc> Stretch::arc() const {
  constexpr std::size_t anchors = 10;
  if (points_.size() < anchors) return std::nullopt;
  const std::vector<Vector2d> all = places();
  const auto anchor = [&](std::size_t i) { return all[(2 * i + 1) * all.size() / (2 * anchors)]; };
  const auto misfit_of = [&](const Arc& arc) {
    return misfit([&](const Vector2d& at) { return distance_from(arc, at); });
  };
  Arc arc{.misfit = HUGE_VAL};
  for (std::size_t a = 0; a < anchors; ++a) {
    for (std::size_t c = a + 4; c < anchors; ++c) {
      Arc tried = algebraic_circle(std::array{anchor(a), anchor((a + c) / 2), anchor(c)});
      tried.misfit = misfit_of(tried);
      if (tried.misfit < arc.misfit) arc = tried;
    }
  }
  if (std::isinf(arc.misfit)) return std::nullopt;

  // By Gauss and Newton, on the true distances.
  Eigen::Matrix3d covariance;
  std::vector<double> misses;
  for (int round = 0; round < 5; ++round) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d pull = Eigen::Vector3d::Zero();
    misses.clear();
    for (const Vector2d& point : all) {
      const double miss = distance_from(arc, point);
      if (!(std::abs(miss) <= std::max(tolerance(), 3 * arc.misfit))) continue;
      const Eigen::Vector3d slopes = (point - arc.centre).normalized().homogeneous();
      normal += slopes * slopes.transpose();
      pull += slopes * miss;
      misses.push_back(miss);
    }
    if (static_cast<double>(misses.size()) < least_share * static_cast<double>(all.size()))
      return std::nullopt;
    covariance = normal.inverse() * static_cast<double>(misses.size());
    const Eigen::Vector3d step = normal.inverse() * pull;
    arc.centre += step.head<2>();
    arc.radius += step.z();
  }
  arc.misfit = misfit_of(arc);
  if (!(arc.misfit < tolerance())) return std::nullopt;
  const double sigma = sigma_of_mean(rms(misses), misses.size(), 3);
  const Eigen::Vector3d apex(0, all[all.size() / 2].y() > arc.centre.y() ? 1 : -1, 1);
  arc.sigma_radius = sigma * std::sqrt(covariance(2, 2));
  arc.sigma_apex =
      std::hypot(sigma * std::sqrt(apex.dot(covariance * apex)), shared_sigma(rms(misses)));
  return arc;
}

}  // namespace rangeline
