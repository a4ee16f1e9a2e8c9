#include "core/sim/beam.hpp"

#include <cmath>

namespace rangeline::sim {
namespace {

constexpr float half_height_sigmas = 2.35482F;
constexpr float halo_share = 0.008F;
constexpr float halo_sigmas = 2.5F;

}  // namespace

Beam::Beam(const Scene& scene)
    : pointer_(scene.rig.settings.shape == Shape::dot),
      bow_(static_cast<float>(scene.rig.laser_plane->bow)),
      power_(static_cast<float>(scene.laser.power)),
      pixel_rad_(static_cast<float>(1 / scene.rig.lens->fy_px)),
      waist_m_(static_cast<float>(scene.laser.width_m) / half_height_sigmas),
      divergence_rad_(static_cast<float>(scene.laser.width_px) * pixel_rad_ / half_height_sigmas),
      sigma_at_1m_(sigma_m(1)) {
  const LaserPlane& plane = *scene.rig.laser_plane;
  const Vec given = Eigen::Vector3d(plane.normal.data()).cast<float>();
  normal_ = given.normalized();
  ahead_ = (Vec::UnitZ() - normal_.z() * normal_).normalized();
  sideways_ = normal_.cross(ahead_);
  // Level with the lens: the plane's closest point, moved along the sheet to z = 0.
  const Vec closest = normal_ * static_cast<float>(plane.distance_m) / given.norm();
  origin_ = closest - ahead_ * closest.z() / ahead_.z();
}

float Beam::sigma_m(float distance_m) const {
  const float spread_m = divergence_rad_ * distance_m;
  return std::sqrt(waist_m_ * waist_m_ + spread_m * spread_m + 1e-14F);
}

float Beam::irradiance(const Vec& point, const Vec& normal) const {
  const Vec from_laser = point - origin_;
  const float above = above_sheet_m(from_laser);
  const float aside = pointer_ ? sideways_.dot(from_laser) : 0;
  const float sigma2 = variance_m2(point);
  const float distance = from_laser.norm();
  const float facing = -normal.dot(from_laser) / distance;
  if (facing <= 0 || ahead_.dot(from_laser) <= 0) return 0;
  const float thinning = sigma_at_1m_ / std::sqrt(sigma2);
  const float exponent = -(above * above + aside * aside) / (2 * sigma2);
  if (exponent < -reach_sigmas * reach_sigmas / 2) return 0;
  const float profile =
      std::exp(exponent) + halo_share * std::exp(exponent / (halo_sigmas * halo_sigmas));
  return power_ * facing * thinning * (pointer_ ? thinning : 1 / distance) * profile;
}

bool Beam::may_touch(const Solid& solid) const {
  const float farthest_m = (solid.centre() - origin_).norm() + solid.radius_m();
  const float reach_m =
      reach_sigmas * (sigma_m(farthest_m) + pixel_rad_ * farthest_m) + std::abs(bow_) * farthest_m;
  const float level_m = normal_.dot(origin_);
  return solid.extent_m(normal_) > level_m - reach_m &&
         solid.extent_m(-normal_) > -level_m - reach_m;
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
    return Interval{-solid.extent_m(-axis) - axis.dot(origin_),
                    solid.extent_m(axis) - axis.dot(origin_)};
  };
  const Interval aside = span_m(sideways_);
  const Interval ahead = span_m(ahead_);
  const double near_m = std::max(ahead.min, 1e-6);
  const double far_m = std::max(ahead.max, 1e-6);
  return {aside.min / (aside.min < 0 ? near_m : far_m),
          aside.max / (aside.max > 0 ? near_m : far_m)};
}

}  // namespace rangeline::sim
