#pragma once

#include "core/sim/solid.hpp"

namespace rangeline::sim {

/// One laser's light in the optical frame. A line laser is a sheet, and a pointer a ray, with a
/// Gaussian profile that widens with distance and has a faint, wider halo.
class Beam {
 public:
  /// `rig` has only this laser, as from Rig::of_laser().
  Beam(const Rig& rig, const LaserLight& light);

  /// Whether a point is close enough to the sheet to get any light, including that of the halo.
  [[nodiscard]] bool covers(const Vec& point) const {
    const float above_m = above_sheet_m(point - origin_);
    return above_m * above_m < cutoff_sigmas * cutoff_sigmas * variance_m2(point);
  }
  /// The irradiance at `point` on a surface with the unit `normal`. Shadows are not considered.
  [[nodiscard]] float irradiance(const Vec& point, const Vec& normal) const;
  /// Whether any of the light could fall on the solid. The test is conservative.
  [[nodiscard]] bool may_touch(const Solid& solid) const;
  /// The standard deviation of the beam's profile at a distance from the laser.
  [[nodiscard]] float sigma_m(float distance_m) const;

  /// The direction of the ray that leaves the laser at this fan angle. The fan angle is measured
  /// within the sheet, and is 0 straight ahead.
  [[nodiscard]] Vec direction(float angle_rad) const;
  /// The tangent of the fan angle of a point that lies ahead of the laser.
  [[nodiscard]] float slope(const Vec& point) const;
  /// An interval that contains slope() of every point of the solid, and so of its shadow.
  [[nodiscard]] Interval slopes(const Solid& solid) const;

  [[nodiscard]] const Vec& origin() const { return origin_; }
  [[nodiscard]] const Vec& normal() const { return normal_; }

 private:
  /// The light is cut off this many standard deviations from the middle of the beam.
  static constexpr float cutoff_sigmas = 9;
  /// The variance of an anti-aliasing filter. It is added to that of the beam, so that a thin
  /// stripe cannot fall between two samples.
  static constexpr float sample_variance_px2 = 0.15F;

  /// The displacement of a bowed sheet from its nominal plane, along the normal. `from_laser` is a
  /// position relative to the laser.
  [[nodiscard]] float sag_m(const Vec& from_laser) const {
    if (bow_ == 0) return 0;
    const float aside_m = sideways_.dot(from_laser);
    return bow_ * aside_m * aside_m / std::max(from_laser.z(), 1e-6F);
  }
  /// The signed distance from the middle of the sheet, along the normal.
  [[nodiscard]] float above_sheet_m(const Vec& from_laser) const {
    return normal_.dot(from_laser) - sag_m(from_laser);
  }
  /// The variance of the profile at a point: the sum of waist, divergence and anti-aliasing.
  [[nodiscard]] float variance_m2(const Vec& point) const {
    const float pixel_m = pixel_rad_ * point.z();
    return waist_m_ * waist_m_ +
           divergence_rad_ * divergence_rad_ * (point - origin_).squaredNorm() +
           sample_variance_px2 * pixel_m * pixel_m;
  }

  Vec normal_;    ///< The unit normal of the sheet.
  Vec origin_;    ///< The position of the laser.
  Vec ahead_;     ///< The unit vector within the sheet that is closest to the optical axis.
  Vec sideways_;  ///< The unit vector within the sheet that is perpendicular to `ahead_`.
  bool is_pointer_;
  float bow_;  ///< The rig's `LaserPlane::bow`.
  float power_;
  float pixel_rad_;       ///< The angle that one pixel subtends.
  float waist_m_;         ///< The profile's standard deviation at the laser.
  float divergence_rad_;  ///< The growth of that standard deviation with distance.
  float sigma_at_1m_;
};

}  // namespace rangeline::sim
