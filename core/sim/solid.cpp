#include "core/sim/solid.hpp"

#include <algorithm>
#include <cmath>

namespace rangeline::sim {
namespace {

/// The stretch of a ray that lies within something.
struct Passage {
  float in = -never;
  float out = never;

  void clip_to_slab(float origin, float direction, float half) {
    const float inverse = 1 / direction;
    const float a = (-half - origin) * inverse;
    const float b = (half - origin) * inverse;
    in = std::max(in, std::min(a, b));
    out = std::min(out, std::max(a, b));
  }

  /// Works from the point of closest approach, which keeps thin, far poles precise.
  void clip_to_ball(const Vec& origin, const Vec& direction, float radius) {
    const float inverse = 1 / std::max(direction.squaredNorm(), 1e-20F);
    const float closest = -origin.dot(direction) * inverse;
    const float room = radius * radius - (origin + closest * direction).squaredNorm();
    if (room < 0) {
      in = never;
      return;
    }
    const float half = std::sqrt(room * inverse);
    in = std::max(in, closest - half);
    out = std::min(out, closest + half);
  }
};

Vec flattened(const Vec& v) { return {v.x(), v.y(), 0}; }

}  // namespace

Solid::Solid(const Body& body, const Eigen::Isometry3d& optical_from_body)
    : body_(&body),
      to_body_(optical_from_body.linear().transpose().cast<float>()),
      centre_(optical_from_body.translation().cast<float>()),
      half_((body.size_m / 2).cast<float>()) {
  if (body.form != Form::box) half_.y() = half_.x();
  if (body.form == Form::ball) half_.z() = half_.x();
  radius_m_ = body.form == Form::ball ? half_.x() : half_.norm();
  const float middle = half_.sum() - half_.maxCoeff() - half_.minCoeff();
  shade_m_ = body.glow > 0 ? 0 : std::min({0.25F, 0.7F * middle, 4 * half_.minCoeff()});
}

float Solid::hit(const Vec& origin, const Vec& direction) const {
  const Vec from = to_body_ * (origin - centre_);
  const Vec along = to_body_ * direction;
  Passage passage;
  switch (body_->form) {
    case Form::box:
      for (int i = 0; i < 3; ++i) passage.clip_to_slab(from[i], along[i], half_[i]);
      break;
    case Form::cylinder:
      passage.clip_to_slab(from.z(), along.z(), half_.z());
      passage.clip_to_ball(flattened(from), flattened(along), half_.x());
      break;
    case Form::ball: passage.clip_to_ball(from, along, half_.x()); break;
  }
  return passage.in > 0 && passage.in <= passage.out ? passage.in : never;
}

Solid::Spot Solid::spot(const Vec& point) const {
  const Vec p = to_body_ * (point - centre_);
  const Vec beyond = p.cwiseAbs() - half_;
  const auto face = [&](int axis, float u_m, float v_m) {
    return Spot{to_body_.row(axis).transpose() * std::copysign(1.0F, p[axis]), u_m, v_m};
  };
  const auto round = [&](const Vec& outward) {
    return Spot{to_body_.transpose() * outward / half_.x(), std::atan2(p.y(), p.x()) * half_.x(),
                p.z()};
  };
  switch (body_->form) {
    case Form::ball: return round(p);
    case Form::cylinder:
      if (flattened(p).norm() - half_.x() > beyond.z()) return round(flattened(p));
      break;
    case Form::box:
      if (beyond.x() >= std::max(beyond.y(), beyond.z())) return face(0, p.y(), p.z());
      if (beyond.y() >= beyond.z()) return face(1, p.x(), p.z());
  }
  return face(2, p.x(), p.y());
}

float Solid::distance_m(const Vec& point) const {
  if (body_->form == Form::ball) return std::max(0.0F, (point - centre_).norm() - half_.x());
  const Vec p = to_body_ * (point - centre_);
  Vec beyond = p.cwiseAbs() - half_;
  if (body_->form == Form::cylinder) beyond = {flattened(p).norm() - half_.x(), 0, beyond.z()};
  return beyond.cwiseMax(0).norm();
}

float Solid::extent_m(const Vec& direction) const {
  const float own =
      body_->form == Form::ball ? half_.x() : (to_body_ * direction).cwiseAbs().dot(half_);
  return direction.dot(centre_) + own;
}

}  // namespace rangeline::sim
