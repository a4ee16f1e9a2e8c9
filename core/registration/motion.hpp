#pragma once

#include <Eigen/Core>

#include "rangeline/frame.hpp"

namespace rangeline {

/// What is at (x, y) in one frame lies motion · (x, y, 1) further on in another.
using Motion = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;

inline Eigen::Vector2f moved_by(const Motion& motion, const Eigen::Vector2f& place) {
  return place + motion.leftCols<2>() * place + motion.col(2);
}

/// The camera's motion between two frames of one size, up to 8 or 16 pixels either way. `gain`
/// brings the second to the brightness of the first.
template <int reach_px>
Motion motion_between(const Frame& from, const Frame& to, float gain);

}  // namespace rangeline
