#include "core/sim/solid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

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
    const float half = std::sqrt(std::max(room, 0.0F) * inverse);
    in = std::max(in, room < 0 ? never : closest - half);
    out = std::min(out, closest + half);
  }
};

Vec flattened(const Vec& v) { return {v.x(), v.y(), 0}; }

/// Eigen's own norm() takes its root in a way that keeps a loop from being vectorised.
float length(const Vec& v) { return std::sqrt(v.squaredNorm()); }

/// Calls `action` with the form as a constant, so that no loop inside it has to branch.
template <typename Action>
auto for_form(Form form, const Action& action) {
  if (form == Form::box) return action(std::integral_constant<Form, Form::box>{});
  if (form == Form::ball) return action(std::integral_constant<Form, Form::ball>{});
  return action(std::integral_constant<Form, Form::cylinder>{});
}

/// atan2 to 0.002 rad, which is plenty for wrapping paint, at a fraction of the cost.
float rough_angle(float y, float x) {
  constexpr float eighth_turn = std::numbers::pi_v<float> / 4;
  const float ratio = (std::abs(y) - std::abs(x)) / (std::abs(y) + std::abs(x) + 1e-20F);
  const float size = std::abs(ratio);
  const float angle = eighth_turn + ratio * (eighth_turn + (1 - size) * (0.2447F + 0.0663F * size));
  return std::copysign(x < 0 ? 4 * eighth_turn - angle : angle, y);
}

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

inline Vec Solid::to_body(const Vec& direction) const {
  const auto along = [&](int axis) {
    return to_body_(axis, 0) * direction.x() + to_body_(axis, 1) * direction.y() +
           to_body_(axis, 2) * direction.z();
  };
  return {along(0), along(1), along(2)};
}

template <Form form>
inline float Solid::hit_as(const Vec& from, const Vec& along) const {
  Passage passage;
  if constexpr (form == Form::box) {
    passage.clip_to_slab(from.x(), along.x(), half_.x());
    passage.clip_to_slab(from.y(), along.y(), half_.y());
    passage.clip_to_slab(from.z(), along.z(), half_.z());
  } else if constexpr (form == Form::cylinder) {
    passage.clip_to_slab(from.z(), along.z(), half_.z());
    passage.clip_to_ball(flattened(from), flattened(along), half_.x());
  } else {
    passage.clip_to_ball(from, along, half_.x());
  }
  return std::max(passage.in > 0 ? 0 : never, passage.in <= passage.out ? passage.in : never);
}

template <Form form>
inline float Solid::distance_as(const Vec& point) const {
  if constexpr (form == Form::ball) return std::max(0.0F, length(point - centre_) - half_.x());
  const Vec p = to_body(point - centre_);
  const auto beyond = [&](float own, int axis) {
    return std::max(0.0F, std::abs(own) - half_[axis]);
  };
  if constexpr (form == Form::cylinder)
    return length({beyond(length(flattened(p)), 0), 0, beyond(p.z(), 2)});
  return length({beyond(p.x(), 0), beyond(p.y(), 1), beyond(p.z(), 2)});
}

float Solid::hit(const Vec& origin, const Vec& direction) const {
  return for_form(body_->form, [&](auto form) {
    return hit_as<form()>(to_body(origin - centre_), to_body(direction));
  });
}

[[gnu::flatten]] void Solid::intercept(Bundle& bundle, int index) const {
  // Copies, which the compiler knows that the loop cannot change.
  for_form(
      body_->form, [&, self = *this, count = bundle.count, from = to_body(-centre_)](auto form) {
        for (int i = 0; i < count; ++i) {
          const float t = self.hit_as<form()>(from, self.to_body({bundle.x[i], bundle.y[i], 1}));
          const int before = bundle.solid[i];
          const float t_before = bundle.t[i];
          bundle.solid[i] = before + (index - before) * static_cast<int>(t < t_before);
          bundle.t[i] = std::min(t, t_before);
        }
      });
}

[[gnu::flatten]] void Solid::shade(const Bundle& bundle, int index, const Vectors& probes,
                                   Bundle::Each<float>& openness) const {
  constexpr float darkest = 0.62F;
  for_form(body_->form, [&, self = *this, count = bundle.count, per_m = 1 / shade_m_](auto form) {
    for (int i = 0; i < count; ++i) {
      const float distance_m = self.distance_as<form()>(probes[i]);
      const float closeness = std::max(0.0F, 1 - distance_m * per_m);
      openness[i] *= 1 - (bundle.solid[i] == index ? 0 : darkest) * closeness * closeness;
    }
  });
}

[[gnu::flatten]] Solid::Spot Solid::spot(const Vec& point) const {
  const Vec p = to_body(point - centre_);
  const Vec beyond = p.cwiseAbs() - half_;
  const auto face = [&](int axis, float u_m, float v_m) {
    return Spot{to_body_.row(axis).transpose() * std::copysign(1.0F, p[axis]), u_m, v_m};
  };
  const auto round = [&](const Vec& outward) {
    return Spot{to_body_.transpose() * outward / half_.x(), rough_angle(p.y(), p.x()) * half_.x(),
                p.z()};
  };
  switch (body_->form) {
    case Form::ball: return round(p);
    case Form::cylinder:
      if (length(flattened(p)) - half_.x() > beyond.z()) return round(flattened(p));
      break;
    case Form::box:
      if (beyond.x() >= std::max(beyond.y(), beyond.z())) return face(0, p.y(), p.z());
      if (beyond.y() >= beyond.z()) return face(1, p.x(), p.z());
  }
  return face(2, p.x(), p.y());
}

float Solid::distance_m(const Vec& point) const {
  return for_form(body_->form, [&](auto form) { return distance_as<form()>(point); });
}

float Solid::extent_m(const Vec& direction) const {
  const Vec along = to_body(direction).cwiseAbs();
  const float round_m = half_.x() * length(flattened(along)) + half_.z() * along.z();
  const float own_m = body_->form == Form::box ? along.dot(half_) : round_m;
  return direction.dot(centre_) + (body_->form == Form::ball ? half_.x() : own_m);
}

}  // namespace rangeline::sim
