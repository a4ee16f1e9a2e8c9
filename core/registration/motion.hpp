#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>

#include "rangeline/frame.hpp"

namespace rangeline {

/// An affine displacement field, in pixels. A feature at (x, y) in the first frame lies at (x, y) +
/// motion · (x, y, 1) in the second.
using Motion = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;

/// Returns where a position in the first frame lies in the second.
inline Eigen::Vector2f moved_by(const Motion& motion, const Eigen::Vector2f& position) {
  return position + motion.leftCols<2>() * position + motion.col(2);
}

using Addresses = std::span<const std::uint8_t* const>;

/// Estimates the camera's motion between two frames of the same size. Shifts of up to `reach_px`,
/// which is 8 or 16, are searched in each direction. `gain` scales `to` to the brightness of
/// `from`. Returns zero motion for a Bayer mosaic or a very small frame. The bytes at `read_next`
/// are loaded into the cache meanwhile, which costs almost nothing while the search computes.
template <int reach_px>
Motion motion_between(const Frame& from, const Frame& to, float gain, Addresses read_next = {});

}  // namespace rangeline
