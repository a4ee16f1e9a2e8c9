#pragma once

#include <span>
#include <vector>

#include "core/sim/beam.hpp"

namespace rangeline::sim {

/// Some of a stage's solids, by their index.
using Cast = std::span<const int>;

struct Hit {
  int solid = -1;
  float t = never;
};

/// The light that comes back along one ray.
struct Sample {
  Rgb room = Rgb::Zero();
  float laser = 0;
  int solid = -1;
  bool in_beam = false;  ///< The laser falls here, or would but for a shadow.
};

/// A scene at one moment, in the optical frame. The scene must outlive it.
class Stage {
 public:
  Stage(const Scene& scene, double time_s);

  [[nodiscard]] Hit first_hit(const Vec& origin, const Vec& direction, Cast among) const;
  /// The light along each ray of a bundle that has been intercepted. `nearby` must hold all that
  /// may shade the spots, which reach up to `probe_m` off their surfaces.
  void light(const Bundle& bundle, Cast nearby, std::span<Sample> samples) const;
  static constexpr float probe_m = 0.03F;

  /// How the sensor's channels answer to the laser's light.
  [[nodiscard]] const Rgb& laser_response() const { return laser_response_; }
  [[nodiscard]] const std::vector<Solid>& solids() const { return solids_; }
  [[nodiscard]] Cast touched_by_beam() const { return touched_by_beam_; }
  [[nodiscard]] const Beam& beam() const { return beam_; }

 private:
  [[nodiscard]] bool laser_reaches(const Vec& point, int own) const;

  Beam beam_;
  std::vector<Solid> solids_;
  std::vector<int> touched_by_beam_;
  std::vector<Interval> shadow_slopes_;  ///< For each of those.
  Vec lamp_;
  Vec up_;
  Rgb light_;
  Rgb laser_colour_;  ///< Sums to 1.
  Rgb laser_response_;
};

}  // namespace rangeline::sim
