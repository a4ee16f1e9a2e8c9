#pragma once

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

/// The light that reaches the camera along one ray.
struct LightSample {
  Rgb room = Rgb::Zero();  ///< The room's light, reflected or emitted.
  float laser = 0;         ///< The reflected laser light. laser_response() gives its colour.
  int solid = -1;          ///< The index of the solid that the ray hit, or −1.
  bool in_beam = false;    ///< The point is in the beam, even if a shadow keeps the laser from it.
};

/// A scene at one moment, in the optical frame: its solids, its lamp and the laser's beam. It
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

  /// The response of the sensor's red, green and blue to the laser's light, including cross-talk.
  [[nodiscard]] const Rgb& laser_response() const { return laser_response_; }
  [[nodiscard]] const std::vector<Solid>& solids() const { return solids_; }
  [[nodiscard]] SolidIndices touched_by_beam() const { return touched_by_beam_; }
  [[nodiscard]] const Beam& beam() const { return beam_; }

 private:
  /// Casts a shadow ray from the laser to a point on the solid `own`, and returns whether it
  /// arrives.
  [[nodiscard]] bool laser_reaches(const Vec& point, int own) const;

  Beam beam_;
  std::vector<Solid> solids_;
  std::vector<int> touched_by_beam_;
  std::vector<Interval> shadow_slopes_;  ///< Beam::slopes() of each solid in `touched_by_beam_`.
  Vec lamp_;                             ///< The lamp's position.
  Vec up_;
  Rgb light_;         ///< The colour and the level of the room's light.
  Rgb laser_colour_;  ///< Weights, which sum to 1, that turn an RGB albedo into the laser's.
  Rgb laser_response_;
};

}  // namespace rangeline::sim
