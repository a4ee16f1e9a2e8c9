#include "tests/accuracy/grading/steger.hpp"

#include <Eigen/Eigenvalues>
#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace rangeline::accuracy {
namespace {

/// A Gaussian and its first two derivatives, each integrated over a pixel, as filters.
std::array<cv::Mat1f, 3> gaussian_derivatives(double sigma_px) {
  const int reach = static_cast<int>(std::ceil(4 * sigma_px));
  const auto integrals = [&](double x) {
    const double bell =
        std::exp(-x * x / (2 * sigma_px * sigma_px)) / (std::sqrt(2 * CV_PI) * sigma_px);
    return std::array{std::erf(x / (std::numbers::sqrt2 * sigma_px)) / 2, bell,
                      -x / (sigma_px * sigma_px) * bell};
  };
  std::array<cv::Mat1f, 3> filters;
  for (std::size_t order = 0; order < filters.size(); ++order) {
    // OpenCV correlates, so the filters run backwards.
    for (int x = reach; x >= -reach; --x)
      filters.at(order).push_back(
          static_cast<float>(integrals(x + 0.5).at(order) - integrals(x - 0.5).at(order)));
  }
  return filters;
}

}  // namespace

std::vector<double> steger_rows(const cv::Mat1f& luma, std::span<const cv::Point2d> guesses,
                                double reach_px, double sigma_px) {
  const std::array<cv::Mat1f, 3> filters = gaussian_derivatives(sigma_px);
  const auto derivative = [&](std::size_t in_x, std::size_t in_y) {
    cv::Mat1f result;
    cv::sepFilter2D(luma, result, CV_32F, filters.at(in_x), filters.at(in_y));
    return result;
  };
  const cv::Mat1f dx = derivative(1, 0);
  const cv::Mat1f dy = derivative(0, 1);
  const cv::Mat1f dxx = derivative(2, 0);
  const cv::Mat1f dxy = derivative(1, 1);
  const cv::Mat1f dyy = derivative(0, 2);

  std::vector<double> rows;
  for (const cv::Point2d& guess : guesses) {
    const auto x = static_cast<int>(std::lround(guess.x));
    double row = NAN;
    double sharpest = 0;
    for (int y = std::max(static_cast<int>(guess.y - reach_px), 0);
         y <= std::min(guess.y + reach_px + 1, luma.rows - 1.0); ++y) {
      const Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d> hessian(
          Eigen::Matrix2d{{dxx(y, x), dxy(y, x)}, {dxy(y, x), dyy(y, x)}});
      const double curvature = hessian.eigenvalues()[0];
      const Eigen::Vector2d normal = hessian.eigenvectors().col(0);
      // The top of the parabola along the normal, carried along the ridge to this column.
      const double shift_px =
          -normal.dot(Eigen::Vector2d(dx(y, x), dy(y, x))) / curvature / normal.y();
      if (curvature >= sharpest || !(std::abs(shift_px) <= 0.6)) continue;
      sharpest = curvature;
      row = y + shift_px;
    }
    rows.push_back(row);
  }
  return rows;
}

}  // namespace rangeline::accuracy
