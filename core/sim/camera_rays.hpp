#pragma once

#include <algorithm>
#include <vector>

#include "core/rig/geometry.hpp"
#include "core/sim/solid.hpp"

namespace rangeline::sim {

/// A look-up table from pixel positions to viewing rays. unproject() is solved on a coarse grid and
/// interpolated bilinearly, which is accurate to a few thousandths of a pixel.
class CameraRays {
 public:
  CameraRays(const Lens& lens, Size size)
      : columns_(size.width / spacing_px + 4), rows_(size.height / spacing_px + 4) {
    const Eigen::Vector3d no_ray =
        Eigen::Vector3d::Constant(std::numeric_limits<double>::quiet_NaN());
    grid_.reserve(static_cast<std::size_t>(columns_) * rows_);
    for (int row = 0; row < rows_; ++row) {
      for (int column = 0; column < columns_; ++column) {
        const Eigen::Vector2d pixel((column - 1) * spacing_px, (row - 1) * spacing_px);
        grid_.emplace_back(unproject(lens, pixel).value_or(no_ray).head<2>().cast<float>());
      }
    }
  }

  /// Returns the ray (x, y, 1) through a position, which may be up to a few pixels outside the
  /// picture. The ray is NaN where the lens forms no image.
  [[nodiscard]] Vec through(float u_px, float v_px) const;

 private:
  static constexpr int spacing_px = 4;
  int columns_;
  int rows_;
  std::vector<Eigen::Vector2f> grid_;  ///< Row by row, from one node outside the top left corner.
};

inline Vec CameraRays::through(float u_px, float v_px) const {
  const float x = u_px / spacing_px + 1;
  const float y = v_px / spacing_px + 1;
  const int column = std::clamp(static_cast<int>(x), 0, columns_ - 2);
  const int row = std::clamp(static_cast<int>(y), 0, rows_ - 2);
  const auto interpolate_row = [&](int at_row) -> Eigen::Vector2f {
    const Eigen::Vector2f* left = &grid_[static_cast<std::size_t>(at_row) * columns_ + column];
    return left[0] + (x - static_cast<float>(column)) * (left[1] - left[0]);
  };
  const Eigen::Vector2f above = interpolate_row(row);
  const Eigen::Vector2f ray =
      above + (y - static_cast<float>(row)) * (interpolate_row(row + 1) - above);
  return {ray.x(), ray.y(), 1};
}

}  // namespace rangeline::sim
