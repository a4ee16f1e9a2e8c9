#pragma once

#include "core/sim/solid.hpp"

namespace rangeline::sim {

/// The laser's light in the optical frame: a Gaussian sheet or ray with a faint halo.
class Beam {
 public:
  explicit Beam(const Scene& scene);

  /// What falls on a surface at `point`, shadows aside. Exactly 0 beyond the halo.
  [[nodiscard]] float irradiance(const Vec& point, const Vec& normal) const;
  /// Whether any of the light could touch the solid.
  [[nodiscard]] bool may_touch(const Solid& solid) const;
  /// The standard deviation of its profile at a distance from the laser.
  [[nodiscard]] float sigma_m(float distance_m) const;

  /// Within the sheet, counted from straight ahead.
  [[nodiscard]] Vec direction(float angle_rad) const;
  [[nodiscard]] float angle_rad(const Vec& point) const;

  [[nodiscard]] const Vec& origin() const { return origin_; }
  [[nodiscard]] const Vec& normal() const { return normal_; }
  [[nodiscard]] bool is_pointer() const { return pointer_; }

 private:
  Vec normal_;
  Vec origin_;
  Vec ahead_;
  Vec sideways_;
  bool pointer_;
  float power_;
  float pixel_rad_;
  float waist_m_;
  float divergence_rad_;
  float sigma_at_1m_;
};

}  // namespace rangeline::sim
