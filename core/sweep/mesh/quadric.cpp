#include "core/sweep/mesh/quadric.hpp"

#include <opencv2/core.hpp>

namespace rangeline::meshing {
namespace {

constexpr int quadric_rounds = 5;
constexpr std::size_t fewest_quadric_points = 40;
/// A point counts half at this misfit, which combines its distance and the error of its normal.
constexpr float half_weight_misfit = 0.3F;
constexpr float least_mean_weight = 0.6F;
/// Normals count less than positions, since they are smoothed, and so are biased at a border.
constexpr float normal_weight = 0.2F;

/// Returns the projection along the direction in which the normals point least: a cylinder's axis.
Eigen::Matrix3f across_axis(const std::vector<OrientedPoint>& points,
                            const std::vector<float>& weights) {
  Eigen::Matrix3f products = Eigen::Matrix3f::Zero();
  for (std::size_t i = 0; i < points.size(); ++i)
    products += weights[i] * points[i].normal * points[i].normal.transpose();
  cv::Vec3f values;
  cv::Matx33f vectors;  // In rows, with the smallest eigenvalue's last.
  cv::eigen(cv::Matx33f(products.data()), values, vectors);
  const Eigen::Vector3f axis(&vectors(2, 0));
  return Eigen::Matrix3f::Identity() - axis * axis.transpose();
}

/// Fits A = k × projection, b and c by linear least squares: the function should be 0 at the
/// points, and its gradient their normal. A cylinder's projection is along its axis.
Quadric solve_quadric(const std::vector<OrientedPoint>& points, const std::vector<float>& weights,
                      const Eigen::Matrix3f& projection) {
  using Terms = cv::Vec<double, 5>;  // k, b and c.
  cv::Matx<double, 5, 5> matrix;
  Terms sums;
  const auto add = [&](const Terms& row, double wanted, double weight) {
    const Terms weighted = weight * row;
    matrix += weighted * row.t();
    sums += weighted * wanted;
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Eigen::Vector3d at = (projection * points[i].position).cast<double>();
    const Eigen::Vector3f normal = projection * points[i].normal;
    add({at.squaredNorm() / 2, at.x(), at.y(), at.z(), 1}, 0, weights[i]);
    for (int axis = 0; axis < 3; ++axis) {
      Terms row(at[axis], 0, 0, 0, 0);
      row[1 + axis] = 1;
      add(row, normal[axis], normal_weight * weights[i]);
    }
  }
  const cv::Vec<float, 5> terms = matrix.solve(sums, cv::DECOMP_CHOLESKY);
  return {terms[0] * projection, {terms[1], terms[2], terms[3]}, terms[4]};
}

float weight_on(const Quadric& quadric, const OrientedPoint& point) {
  const Eigen::Vector3f gradient = quadric.gradient(point.position);
  const float value = quadric.value(point.position);
  const float squared_misfit =
      (value * value / gradient.squaredNorm() +
       normal_weight * (gradient.normalized() - point.normal).squaredNorm()) /
      (half_weight_misfit * half_weight_misfit);
  return 1 / (1 + squared_misfit * squared_misfit);
}

float mean_weight_on(const Quadric& quadric, const std::vector<OrientedPoint>& points) {
  float total = 0;
  for (const OrientedPoint& point : points) total += weight_on(quadric, point);
  return total / static_cast<float>(points.size());
}

}  // namespace

std::optional<Quadric> fit_quadric(const std::vector<OrientedPoint>& points) {
  if (points.size() < fewest_quadric_points) return std::nullopt;
  std::optional<Quadric> best;
  float best_weight = least_mean_weight;
  for (const bool is_cylinder : {false, true}) {
    std::vector<float> weights(points.size(), 1);
    Quadric quadric;
    for (int round = 0; round < quadric_rounds; ++round) {
      quadric =
          solve_quadric(points, weights,
                        is_cylinder ? across_axis(points, weights) : Eigen::Matrix3f::Identity());
      for (std::size_t i = 0; i < points.size(); ++i) weights[i] = weight_on(quadric, points[i]);
    }
    const float weight = mean_weight_on(quadric, points);
    if (!(weight > best_weight)) continue;
    best_weight = weight;
    best = quadric;
  }
  return best;
}

bool lies_on(const std::vector<OrientedPoint>& points, const Quadric& quadric) {
  return mean_weight_on(quadric, points) > least_mean_weight;
}

}  // namespace rangeline::meshing
