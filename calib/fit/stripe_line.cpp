#include "calib/fit/stripe_line.hpp"

#include <random>
#include <tuple>

#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using RayLine = Eigen::Hyperplane<double, 2>;

constexpr std::size_t least_stripe_points = 20;

struct RayPoint {
  Pixel pixel;
  Eigen::Vector2d at;  ///< The undistorted position: where the pixel's ray meets z = 1.
  double weight = 0;
};

std::vector<RayPoint> points_near(const RayLine& line, std::vector<RayPoint> points,
                                  double tolerance) {
  std::erase_if(points,
                [&](const RayPoint& point) { return line.absDistance(point.at) > tolerance; });
  return points;
}

RayLine ransac_line(const std::vector<RayPoint>& points, double tolerance) {
  constexpr int tries = 300;
  std::minstd_rand random;  // The seed is fixed, so that the same pictures give the same rig.
  RayLine best(Eigen::Vector2d::UnitY(), 0);
  double most = 0;
  for (int i = 0; i < tries; ++i) {
    const Eigen::Vector2d& a = points[random() % points.size()].at;
    const Eigen::Vector2d& b = points[random() % points.size()].at;
    if ((a - b).norm() < 5 * tolerance) continue;
    const RayLine line = RayLine::Through(a, b);
    double support = 0;
    for (const RayPoint& point : points) {
      support +=
          point.weight * std::max(0.0, 1 - std::pow(line.absDistance(point.at) / tolerance, 2));
    }
    if (support > most) std::tie(best, most) = std::pair(line, support);
  }
  return best;
}

RayLine least_squares_line(const std::vector<RayPoint>& points) {
  Eigen::Vector2d centre = Eigen::Vector2d::Zero();
  for (const RayPoint& point : points) centre += point.at / static_cast<double>(points.size());
  Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
  for (const RayPoint& point : points) {
    spread += (point.at - centre) * (point.at - centre).transpose();
  }
  const double angle = std::atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 2;
  return {Eigen::Vector2d(-std::sin(angle), std::cos(angle)), centre};
}

/// Reduces the points to between 3 and 24 samples, each the median of a stretch. Neighbouring
/// points have correlated errors, so a fit that counted them all would be overconfident.
Pixels median_samples(std::span<RayPoint> in_order, const RayLine& line) {
  const std::size_t count = std::clamp<std::size_t>(in_order.size() / 20, 3, 24);
  Pixels samples;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * in_order.size() / count;
    const auto stretch = in_order.subspan(first, (i + 1) * in_order.size() / count - first);
    const auto middle = stretch.begin() + std::ssize(stretch) / 2;
    std::ranges::nth_element(stretch, middle, {},
                             [&](const RayPoint& point) { return line.signedDistance(point.at); });
    samples.push_back(middle->pixel);
  }
  return samples;
}

}  // namespace

std::optional<StripeLine> fit_stripe_line(const Pixels& stripe, const Lens& lens,
                                          const RayWeight& weight_of) {
  std::vector<RayPoint> points;
  for (const Pixel& pixel : stripe) {
    const auto ray = unproject(lens, pixel);
    const double weight = ray ? weight_of(*ray) : 0;
    if (weight > 0) points.push_back({pixel, ray->head<2>(), weight});
  }
  if (points.size() < least_stripe_points) return std::nullopt;

  // How far an inlier may lie from the line. The angle applies to pictures of high resolution.
  constexpr double tolerance_px = 1.2;
  constexpr double least_tolerance_rad = 0.001;
  const double tolerance = std::max(tolerance_px / lens.fx_px, least_tolerance_rad);
  RayLine line = ransac_line(points, tolerance);
  std::vector<RayPoint> kept;
  for (int round = 0; round < 3; ++round) {
    kept = points_near(line, points, tolerance);
    if (kept.size() < least_stripe_points) return std::nullopt;
    line = least_squares_line(kept);
  }

  const Eigen::Vector2d along = line.normal().unitOrthogonal();
  std::ranges::sort(kept, {}, [&](const RayPoint& point) { return along.dot(point.at); });
  StripeLine part{.first_ray = line.projection(kept.front().at).homogeneous(),
                  .last_ray = line.projection(kept.back().at).homogeneous()};
  std::vector<double> errors_px;
  for (const RayPoint& point : kept) {
    part.weight += point.weight;
    errors_px.push_back(line.absDistance(point.at) * lens.fx_px);
  }
  double all_weight = 0;
  for (const RayPoint& point : points) all_weight += point.weight;
  part.share = part.weight / all_weight;
  part.scatter_px = robust_sigma(errors_px);
  part.samples = median_samples(kept, line);
  return part;
}

}  // namespace rangeline::calib
