#include <Eigen/LU>

#include "calib/board/board_picture.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

double level_at(const cv::Mat1f& picture, const Pixel& at) {
  const int x = static_cast<int>(at.x());
  const int y = static_cast<int>(at.y());
  const double right = at.x() - x;
  return std::lerp(std::lerp(double{picture(y, x)}, double{picture(y, x + 1)}, right),
                   std::lerp(double{picture(y + 1, x)}, double{picture(y + 1, x + 1)}, right),
                   at.y() - y);
}

Eigen::Vector2d slope_at(const cv::Mat1f& picture, const Pixel& at) {
  const Pixel across(0.5, 0);
  const Pixel down(0, 0.5);
  return {level_at(picture, at + across) - level_at(picture, at - across),
          level_at(picture, at + down) - level_at(picture, at - down)};
}

/// Two pixels on opposite sides of the centre.
struct OppositePair {
  double mismatch;
  Eigen::Vector2d slope;  ///< Of the mismatch, as the centre moves.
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

    // On an edge, a mismatch is excused as far as the centre may still be wrong.
    const double leeway_px = std::max(std::pow(0.5, step), 0.05);
    Eigen::Matrix2d information = Eigen::Matrix2d::Zero();
    Eigen::Vector2d pull = Eigen::Vector2d::Zero();
    for (const auto& [mismatch, slope] : pairs) {
      const double excused = 3 * noise + 2 * leeway_px * slope.norm();
      const double weight = std::pow(1 + std::pow(mismatch / excused, 2), -2);
      information += weight * slope * slope.transpose();
      pull += weight * mismatch * slope;
    }
    // With one of its two edges hidden, a corner could slide along the other.
    if (information.determinant() < 0.1 * std::pow(information.trace(), 2)) return std::nullopt;
    const Pixel move = information.inverse() * pull;
    centre -= move;
    if (!((centre - start).norm() < radius_px / 2)) return std::nullopt;
    if (step > 4 && move.norm() < 0.003) break;
  }
  return centre;
}

}  // namespace rangeline::calib
