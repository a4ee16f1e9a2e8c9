// Sub-pixel refinement by point symmetry. Gauss-Newton iterations move the centre so as to minimise
// the differences between the grey levels at opposite points, with robust weights.
#include <Eigen/LU>

#include "calib/board/board_picture.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// Interpolates bilinearly.
double level_at(const cv::Mat1f& picture, const Pixel& at) {
  const int x = static_cast<int>(at.x());
  const int y = static_cast<int>(at.y());
  const double right = at.x() - x;
  // std::lerp() guarantees exact ends, which is not needed here and takes much longer.
  const auto mix = [](double a, double b, double share) { return a + share * (b - a); };
  const float* const upper = &picture(y, x);
  const float* const lower = &picture(y + 1, x);
  return mix(mix(upper[0], upper[1], right), mix(lower[0], lower[1], right), at.y() - y);
}

Eigen::Vector2d slope_at(const cv::Mat1f& picture, const Pixel& at) {
  const Pixel across(0.5, 0);
  const Pixel down(0, 0.5);
  return {level_at(picture, at + across) - level_at(picture, at - across),
          level_at(picture, at + down) - level_at(picture, at - down)};
}

/// Two points on opposite sides of the centre.
struct OppositePair {
  double mismatch;        ///< The difference between their grey levels.
  Eigen::Vector2d slope;  ///< The gradient of the mismatch by the centre's position.
};

std::vector<OppositePair> opposite_pairs(const cv::Mat1f& picture, const Pixel& centre,
                                         double radius_px) {
  const double room_px = std::min(
      {centre.x(), centre.y(), picture.cols - 1 - centre.x(), picture.rows - 1 - centre.y()});
  const double reach_px = std::min(radius_px, room_px - 1);
  const int steps = std::min(static_cast<int>(reach_px), 20);
  std::vector<OppositePair> pairs;
  for (int y = 0; y <= steps; ++y) {
    for (int x = y == 0 ? 1 : -steps; x <= steps; ++x) {
      if (x * x + y * y > steps * steps) continue;
      const Pixel offset = Pixel(x, y) * reach_px / steps;
      const OppositePair pair{
          level_at(picture, centre + offset) - level_at(picture, centre - offset),
          slope_at(picture, centre + offset) - slope_at(picture, centre - offset)};
      if (pair.slope.allFinite()) pairs.push_back(pair);
    }
  }
  return pairs;
}

}  // namespace

std::optional<Pixel> centre_of_symmetry(const cv::Mat1f& picture, const Pixel& start,
                                        double radius_px) {
  constexpr int most_steps = 12;
  Pixel centre = start;
  for (int step = 0; step < most_steps; ++step) {
    const std::vector<OppositePair> pairs = opposite_pairs(picture, centre, radius_px);
    if (pairs.size() < 10) return std::nullopt;
    std::vector<double> mismatches;
    mismatches.reserve(pairs.size());
    for (const OppositePair& pair : pairs) mismatches.push_back(pair.mismatch);
    const double noise = std::max(robust_sigma(mismatches), 0.5);

    // While the centre is still off, a pair on an edge has a large mismatch without being an
    // outlier. The error that is allowed for halves with each step.
    const double centre_error_px = std::max(std::pow(0.5, step), 0.05);
    Eigen::Matrix2d information = Eigen::Matrix2d::Zero();
    Eigen::Vector2d gradient = Eigen::Vector2d::Zero();
    for (const auto& [mismatch, slope] : pairs) {
      const double tolerance = 3 * noise + 2 * centre_error_px * slope.norm();
      const double weight = std::pow(1 + std::pow(mismatch / tolerance, 2), -2);
      information += weight * slope * slope.transpose();
      gradient += weight * mismatch * slope;
    }
    constexpr double least_isotropy = 0.1;
    // The gradients must point in two directions: with one of its edges hidden, a corner could
    // slide along the other. The determinant over the squared trace is 0.25 at best.
    if (information.determinant() < least_isotropy * std::pow(information.trace(), 2))
      return std::nullopt;
    const Pixel move = information.inverse() * gradient;
    centre -= move;
    if (!((centre - start).norm() < radius_px / 2)) return std::nullopt;
    // The allowance for the centre's error has its final value from step 5 on.
    constexpr double converged_px = 0.003;
    if (step > 4 && move.norm() < converged_px) break;
  }
  return centre;
}

}  // namespace rangeline::calib
