#include "core/sim/beam.hpp"

#include <cmath>

namespace rangeline::sim {
namespace {

/// A Gaussian's full width at half maximum, in standard deviations.
constexpr float fwhm_sigmas = 2.35482F;
/// The halo is a second Gaussian. These are its peak and its width relative to the beam's own.
constexpr float halo_relative_peak = 0.008F;
constexpr float halo_relative_width = 2.5F;

}  // namespace

Beam::Beam(const Rig& rig, const LaserLight& light)
    : is_pointer_(rig.settings.shape == Shape::dot),
      bow_(static_cast<float>(rig.laser_plane->bow)),
      power_(static_cast<float>(light.power)),
      pixel_rad_(static_cast<float>(1 / rig.lens->fy_px)),
      waist_m_(static_cast<float>(light.width_m) / fwhm_sigmas),
      divergence_rad_(static_cast<float>(light.width_px) * pixel_rad_ / fwhm_sigmas),
      sigma_at_1m_(sigma_m(1)) {
  const LaserPlane& plane = *rig.laser_plane;
  const Vec rig_normal = Eigen::Vector3d(plane.normal.data()).cast<float>();
  normal_ = rig_normal.normalized();
  ahead_ = (Vec::UnitZ() - normal_.z() * normal_).normalized();
  sideways_ = normal_.cross(ahead_);
  // The rig gives only the plane. The laser is put beside the lens: at the plane's point that is
  // closest to the lens, moved forwards or backwards within the sheet to z = 0.
  const Vec closest = normal_ * static_cast<float>(plane.distance_m) / rig_normal.norm();
  origin_ = closest - ahead_ * closest.z() / ahead_.z();
}

float Beam::sigma_m(float distance_m) const {
  const float spread_m = divergence_rad_ * distance_m;
  return std::sqrt(waist_m_ * waist_m_ + spread_m * spread_m + 1e-14F);
}

float Beam::irradiance(const Vec& point, const Vec& normal) const {
  const Vec from_laser = point - origin_;
  const float above_m = above_sheet_m(from_laser);
  const float aside = is_pointer_ ? sideways_.dot(from_laser) : 0;
  const float sigma2 = variance_m2(point);
  const float distance = from_laser.norm();
  const float cos_incidence = -normal.dot(from_laser) / distance;
  if (cos_incidence <= 0 || ahead_.dot(from_laser) <= 0) return 0;
  // The peak falls as the profile widens. A pointer's spot widens in two directions, while a sheet
  // widens in one and fans out in the other, in proportion to the distance.
  const float peak_falloff = sigma_at_1m_ / std::sqrt(sigma2);
  const float exponent = -(above_m * above_m + aside * aside) / (2 * sigma2);
  if (exponent < -cutoff_sigmas * cutoff_sigmas / 2) return 0;
  const float profile =
      std::exp(exponent) +
      halo_relative_peak * std::exp(exponent / (halo_relative_width * halo_relative_width));
  return power_ * cos_incidence * peak_falloff * (is_pointer_ ? peak_falloff : 1 / distance) *
         profile;
}

bool Beam::may_touch(const Solid& solid) const {
  const float farthest_m = (solid.centre() - origin_).norm() + solid.radius_m();
  const float reach_m =
      cutoff_sigmas * (sigma_m(farthest_m) + pixel_rad_ * farthest_m) + std::abs(bow_) * farthest_m;
  const float sheet_offset_m = normal_.dot(origin_);
  return solid.support_m(normal_) > sheet_offset_m - reach_m &&
         solid.support_m(-normal_) > -sheet_offset_m - reach_m;
}

Vec Beam::direction(float angle_rad) const {
  const Vec in_plane = std::cos(angle_rad) * ahead_ + std::sin(angle_rad) * sideways_;
  return in_plane + sag_m(in_plane) * normal_;
}

float Beam::slope(const Vec& point) const {
  return sideways_.dot(point - origin_) / ahead_.dot(point - origin_);
}

Interval Beam::slopes(const Solid& solid) const {
  const auto span_m = [&](const Vec& axis) {
    return Interval{-solid.support_m(-axis) - axis.dot(origin_),
                    solid.support_m(axis) - axis.dot(origin_)};
  };
  const Interval aside = span_m(sideways_);
  const Interval ahead = span_m(ahead_);
  const double near_m = std::max(ahead.min, 1e-6);
  const double far_m = std::max(ahead.max, 1e-6);
  return {aside.min / (aside.min < 0 ? near_m : far_m),
          aside.max / (aside.max > 0 ? near_m : far_m)};
}

}  // namespace rangeline::sim
