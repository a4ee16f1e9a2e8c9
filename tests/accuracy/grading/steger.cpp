#include "tests/accuracy/grading/steger.hpp"

#include <Eigen/Eigenvalues>
#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace rangeline::accuracy {
namespace {

/// Returns filters for a Gaussian and its first two derivatives, each integrated over the pixels.
std::array<cv::Mat1f, 3> gaussian_derivatives(double sigma_px) {
  const int reach = static_cast<int>(std::ceil(4 * sigma_px));
  const auto integrals = [&](double x) {
    const double gaussian =
        std::exp(-x * x / (2 * sigma_px * sigma_px)) / (std::sqrt(2 * CV_PI) * sigma_px);
    return std::array{std::erf(x / (std::numbers::sqrt2 * sigma_px)) / 2, gaussian,
                      -x / (sigma_px * sigma_px) * gaussian};
  };
  std::array<cv::Mat1f, 3> filters;
  for (std::size_t order = 0; order < filters.size(); ++order) {
    // OpenCV correlates instead of convolving, so the filters are reversed.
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

  constexpr double max_shift_px = 0.6;  // Half a pixel, with some tolerance.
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
      // Find the maximum of the Taylor parabola along the ridge's normal, and follow the ridge from
      // there to this column. Of the pixels that contain their own maximum, the most curved wins.
      const double shift_px =
          -normal.dot(Eigen::Vector2d(dx(y, x), dy(y, x))) / curvature / normal.y();
      if (curvature >= sharpest || !(std::abs(shift_px) <= max_shift_px)) continue;
      sharpest = curvature;
      row = y + shift_px;
    }
    rows.push_back(row);
  }
  return rows;
}

}  // namespace rangeline::accuracy
