#pragma once

#include <vector>

#include "core/sim/solid.hpp"

namespace rangeline::sim {

/// unproject() for a whole picture: solved on a grid and interpolated, which is good to a few
/// thousandths of a pixel.
class CameraRays {
 public:
  CameraRays(const Lens& lens, Size size);

  /// The ray (x, y, 1) for a position up to a few pixels outside the picture. It is NaN where the
  /// lens forms no image.
  [[nodiscard]] Vec at(float u_px, float v_px) const;

 private:
  static constexpr int spacing_px = 4;
  int columns_;
  int rows_;
  std::vector<Eigen::Vector2f> grid_;
};

}  // namespace rangeline::sim
