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
    std::array<Vec, 4> inward;  ///< The normals of the planes that bound its rays.
    Eigen::AlignedBox3f seen;   ///< Around the points that it shows.
    Interval beam_slopes;       ///< The part of the laser's fan that falls in it.

    [[nodiscard]] bool may_show(const Solid& solid, float margin_m = 0) const;
    [[nodiscard]] bool may_be_shaded_by(const Solid& solid) const;
  };
  /// The solids that matter to a tile.
  struct Company {
    std::vector<int> visible;
    std::vector<int> nearby;
  };
  struct Pixel {
    int x;
    int y;
  };

  void trace(Tile& tile);
  [[nodiscard]] Company meet(Tile& tile, Bundle& corners) const;
  void refine(Tile& tile, const Company& company, std::span<const Pixel> pixels);
  void light(Tile& tile, const Company& company, const Bundle& bundle);
  void store(Pixel pixel, const Rgb& room, float laser, float depth_m);

  const Scene& scene_;
  const CameraRays& rays_;
  std::vector<Tile> tiles_;
  std::optional<Stage> stage_;
  Bundle::Each<Sample> samples_;  ///< Of the bundle that was lit last.
  std::vector<float> pixels_;
};

}  // namespace rangeline::sim
