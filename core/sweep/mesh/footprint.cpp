#include "core/sweep/mesh/footprint.hpp"

#include <algorithm>
#include <array>

namespace rangeline::meshing {
namespace {

using Raster = Eigen::ArrayXXf;

constexpr float most_pixels_across = 1024;
constexpr int margin_px = 4;
/// A sample covers the pixels within its reach, but at least this radius.
constexpr float least_cover_px = 1.5F;
/// A pixel is behind walls if this many of the eight rays to it have entered more wall than they
/// have left, by this height.
constexpr float rays_through_walls = 2;
constexpr float least_wall_px = 3;

constexpr std::array<std::array<int, 2>, 8> ray_steps{
    {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};

/// Goes along every ray of one direction, and replaces each pixel by combine(previous, pixel).
template <typename Combine>
Raster along_rays(Raster raster, const std::array<int, 2>& step, Combine combine) {
  const auto [dx, dy] = step;
  for (Eigen::Index j = std::abs(dy); j < raster.cols(); ++j) {
    const Eigen::Index y = dy < 0 ? raster.cols() - 1 - j : j;
    for (Eigen::Index i = std::abs(dx); i < raster.rows(); ++i) {
      const Eigen::Index x = dx < 0 ? raster.rows() - 1 - i : i;
      raster(x, y) = combine(raster(x - dx, y - dy), raster(x, y));
    }
  }
  return raster;
}

float length_of(const std::array<int, 2>& step) {
  return std::hypot(static_cast<float>(step[0]), static_cast<float>(step[1]));
}

/// Returns the chamfer distance in pixels to the nearest pixel that is 0 in a raster of 0 and 1.
Raster distances_px(const Raster& mask) {
  Raster distances = mask * (2 * most_pixels_across);
  for (const auto& step : ray_steps) {
    distances = along_rays(distances, step, [length = length_of(step)](float before, float own) {
      return std::min(own, before + length);
    });
  }
  return distances;
}

/// `wall_x` and `wall_y` sum the normals above each pixel, weighted by area in square pixels.
Raster possible_ground(const Raster& covered, const Raster& wall_x, const Raster& wall_y) {
  Raster through_walls = Raster::Zero(covered.rows(), covered.cols());
  Raster ringed = Raster::Ones(covered.rows(), covered.cols());
  for (const auto& step : ray_steps) {
    const Raster entered_px = -(step[0] * wall_x + step[1] * wall_y);
    through_walls += (along_rays(entered_px, step, std::plus()) > least_wall_px).cast<float>();
    ringed *= along_rays(covered, step, [](float a, float b) { return std::max(a, b); });
  }
  return ringed.max((through_walls >= rays_through_walls).cast<float>());
}

/// Blurs by about a pixel, which smooths the steps of a slanted outline.
void smooth(Raster& raster) {
  for (int pass = 0; pass < 4; ++pass) {
    const Eigen::Index inner = raster.rows() - 2;
    raster.middleRows(1, inner) =
        ((raster.topRows(inner) + raster.middleRows(1, inner) + raster.bottomRows(inner)) / 3)
            .eval();
    raster.transposeInPlace();
  }
}

}  // namespace

Footprint::Footprint(const std::vector<Sample>& samples, const Eigen::AlignedBox3f& bounds_m,
                     float pitch_m)
    : pixel_m_(std::max(pitch_m, bounds_m.sizes().head<2>().maxCoeff() / most_pixels_across)),
      origin_m_(bounds_m.min().head<2>().array() - margin_px * pixel_m_) {
  const Eigen::Array2i size = pixel_of(bounds_m.max()).cast<int>() + margin_px + 2;
  Raster covered = Raster::Zero(size.x(), size.y());
  Raster wall_x = covered;
  Raster wall_y = covered;
  for (const Sample& sample : samples) {
    const Eigen::Array2f at = pixel_of(sample.position_m);
    const Eigen::Array2i pixel = at.round().cast<int>();
    const float area_px2 = sample.weight / (pixel_m_ * pixel_m_);
    wall_x(pixel.x(), pixel.y()) += area_px2 * sample.normal.x();
    wall_y(pixel.x(), pixel.y()) += area_px2 * sample.normal.y();
    const float radius_px = std::max(least_cover_px, sample.reach_m / pixel_m_);
    const Eigen::Array2i first = (at - radius_px).ceil().cast<int>().max(0);
    const Eigen::Array2i last = (at + radius_px).cast<int>().min(size - 1);
    for (int y = first.y(); y <= last.y(); ++y)
      for (int x = first.x(); x <= last.x(); ++x)
        if ((Eigen::Array2f(x, y) - at).matrix().norm() <= radius_px) covered(x, y) = 1;
  }
  const Raster inside = possible_ground(covered, wall_x, wall_y);
  // The outline runs half a pixel from the pixels on each side of it.
  depths_m_ = (distances_px(inside) - distances_px(1 - inside) + 0.5F - inside) * pixel_m_;
  smooth(depths_m_);
}

float Footprint::depth_m(const Eigen::Vector3f& at_m) const {
  const Eigen::Array2f last(depths_m_.rows() - 1, depths_m_.cols() - 1);
  const Eigen::Array2f at = pixel_of(at_m).max(0).min(last);
  const Eigen::Array2f first = at.floor().min(last - 1);
  const Eigen::Array2f share = at - first;
  const Eigen::Matrix2f corners =
      depths_m_.block<2, 2>(static_cast<int>(first.x()), static_cast<int>(first.y()));
  return Eigen::Vector2f(1 - share.x(), share.x())
      .dot(corners * Eigen::Vector2f(1 - share.y(), share.y()));
}

}  // namespace rangeline::meshing
