#include "core/sim/camera_rays.hpp"

#include "core/ranging/geometry.hpp"

namespace rangeline::sim {

CameraRays::CameraRays(const Lens& lens, Size size)
    : columns_(size.width / spacing_px + 4), rows_(size.height / spacing_px + 4) {
  const Eigen::Vector3d none = Eigen::Vector3d::Constant(std::numeric_limits<double>::quiet_NaN());
  grid_.reserve(static_cast<std::size_t>(columns_) * rows_);
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < columns_; ++column) {
      const Eigen::Vector2d pixel((column - 1) * spacing_px, (row - 1) * spacing_px);
      grid_.emplace_back(unproject(lens, pixel).value_or(none).head<2>().cast<float>());
    }
  }
}

}  // namespace rangeline::sim
