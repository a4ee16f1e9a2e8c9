#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "core/sim/beam.hpp"

namespace rangeline::sim {

/// Indices into SceneSnapshot::solids().
using SolidIndices = std::span<const int>;

/// A ray's nearest intersection: the index of the solid, or −1, and the ray parameter.
struct RayHit {
  int solid = -1;
  float t = infinity;
};

/// An amount of light for each of the rig's lasers.
using LaserAmounts = Eigen::Array<float, Laser::most, 1>;

/// The light that reaches the camera along one ray.
struct LightSample {
  Rgb room = Rgb::Zero();  ///< The room's light, reflected or emitted.
  int solid = -1;          ///< The index of the solid that the ray hit, or −1.
  /// The reflected light of each laser. PlacedLaser::response gives its colour.
  LaserAmounts lasers = LaserAmounts::Zero();
  std::bitset<Laser::most> lit_by;  ///< The lasers whose entry in `lasers` is above 0.
  /// The lasers in whose beam the point lies, even if a shadow keeps their light from it.
  std::bitset<Laser::most> in_beam;
};

/// One laser among the solids of a SceneSnapshot.
struct PlacedLaser {
  Beam beam;
  /// The response of the sensor's red, green and blue to the laser's light, including cross-talk.
  Rgb response;
  Rgb albedo_weights;  ///< Weights, which sum to 1, that turn an RGB albedo into the laser's.
  std::vector<int> touched_solids;      ///< The solids on which the beam may fall.
  std::vector<Interval> shadow_slopes;  ///< Beam::slopes() of each solid in `touched_solids`.
};

/// A scene at one moment, in the optical frame: its solids, its lamp and its lasers. It
/// intersects and shades rays. The scene must outlive the snapshot.
class SceneSnapshot {
 public:
  SceneSnapshot(const Scene& scene, double time_s);

  [[nodiscard]] RayHit first_hit(const Vec& origin, const Vec& direction,
                                 SolidIndices candidates) const;
  /// Computes the light along each ray of a packet that has already been intersected with the
  /// solids. `occluders` must include every solid whose occlusion range reaches a probe point.
  void shade(const RayPacket& packet, SolidIndices occluders, std::span<LightSample> samples) const;
  /// Ambient occlusion is evaluated at probe points, which lie up to this far off the surface.
  static constexpr float probe_offset_m = 0.03F;

  [[nodiscard]] const std::vector<Solid>& solids() const { return solids_; }
  [[nodiscard]] const std::vector<PlacedLaser>& lasers() const { return lasers_; }

 private:
  /// Casts a shadow ray from the laser to a point on the solid `own`, and returns whether it
  /// arrives.
  [[nodiscard]] bool reaches(const PlacedLaser& laser, const Vec& point, int own) const;

  std::vector<Solid> solids_;
  std::vector<PlacedLaser> lasers_;
  Vec lamp_;  ///< The lamp's position.
  Vec up_;
  Rgb light_;  ///< The colour and the level of the room's light.
};

}  // namespace rangeline::sim
