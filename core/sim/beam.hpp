#pragma once

#include "core/sim/solid.hpp"

namespace rangeline::sim {

/// The laser's light in the optical frame: a Gaussian sheet or ray with a faint halo.
class Beam {
 public:
  explicit Beam(const Scene& scene);

  /// Whether a point lies within the halo.
  [[nodiscard]] bool covers(const Vec& point) const {
    const float above_m = above_sheet_m(point - origin_);
    return above_m * above_m < reach_sigmas * reach_sigmas * variance_m2(point);
  }
  /// What falls on a surface at such a point, shadows aside.
  [[nodiscard]] float irradiance(const Vec& point, const Vec& normal) const;
  /// Whether any of the light could touch the solid.
  [[nodiscard]] bool may_touch(const Solid& solid) const;
  /// The standard deviation of its profile at a distance from the laser.
  [[nodiscard]] float sigma_m(float distance_m) const;

  /// Within the sheet, counted from straight ahead.
  [[nodiscard]] Vec direction(float angle_rad) const;
  /// The tangent of that angle, for a point ahead of the laser.
  [[nodiscard]] float slope(const Vec& point) const;
  /// The slopes at which the solid may cast a shadow.
  [[nodiscard]] Interval slopes(const Solid& solid) const;

  [[nodiscard]] const Vec& origin() const { return origin_; }
  [[nodiscard]] const Vec& normal() const { return normal_; }

 private:
  static constexpr float reach_sigmas = 9;
  /// Each sample takes in this variance of its surroundings, so that a thin stripe cannot alias.
  static constexpr float sample_variance_px2 = 0.15F;

  /// How far a bowed sheet has left its plane, along the normal, at a place that counts from the
  /// laser.
  [[nodiscard]] float sag_m(const Vec& from_laser) const {
    if (bow_ == 0) return 0;
    const float aside_m = sideways_.dot(from_laser);
    return bow_ * aside_m * aside_m / std::max(from_laser.z(), 1e-6F);
  }
  [[nodiscard]] float above_sheet_m(const Vec& from_laser) const {
    return normal_.dot(from_laser) - sag_m(from_laser);
  }
  [[nodiscard]] float variance_m2(const Vec& point) const {
    const float pixel_m = pixel_rad_ * point.z();
    return waist_m_ * waist_m_ +
           divergence_rad_ * divergence_rad_ * (point - origin_).squaredNorm() +
           sample_variance_px2 * pixel_m * pixel_m;
  }

  Vec normal_;
  Vec origin_;
  Vec ahead_;
  Vec sideways_;
  bool pointer_;
  float bow_;
  float power_;
  float pixel_rad_;
  float waist_m_;
  float divergence_rad_;
  float sigma_at_1m_;
};

}  // namespace rangeline::sim
