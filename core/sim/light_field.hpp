#pragma once

#include <optional>
#include <vector>

#include "core/sim/camera_rays.hpp"
#include "core/sim/stage.hpp"

namespace rangeline::sim {

/// The light that reaches each pixel through a perfect lens. It is traced in tiles, and a tile is
/// traced again only if something that moved could change it.
class LightField {
 public:
  /// Both must outlive it.
  LightField(const Scene& scene, const CameraRays& rays);

  /// Returns the regions that were drawn anew.
  std::vector<Region> update(double time_s);

  /// Red, green and blue of each pixel, row after row.
  [[nodiscard]] const std::vector<float>& pixels() const { return pixels_; }

 private:
  struct Tile {
    Region region;
    Eigen::AlignedBox2f rays;
    Eigen::AlignedBox1f beam_rad;  ///< The part of the laser's fan that falls in it.
  };

  [[nodiscard]] static bool may_show(const Tile& tile, const Solid& solid, float margin_m);
  [[nodiscard]] bool may_change(const Tile& tile, const Solid& moved) const;
  void trace(Tile& tile);
  void store(int x, int y, const Sample& mean);

  const Scene& scene_;
  const CameraRays& rays_;
  std::vector<Tile> tiles_;
  std::optional<Stage> stage_;
  std::vector<float> pixels_;
};

}  // namespace rangeline::sim
