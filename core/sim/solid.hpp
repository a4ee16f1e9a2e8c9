#pragma once

#include <limits>

#include "core/sim/scene.hpp"

namespace rangeline::sim {

using Vec = Eigen::Vector3f;

inline constexpr float never = std::numeric_limits<float>::infinity();

/// A body where it stands at one moment, in the optical frame.
class Solid {
 public:
  struct Spot {
    Vec normal;
    float u_m;
    float v_m;
  };

  Solid(const Body& body, const Eigen::Isometry3d& optical_from_body);

  /// The least t > 0 at which `origin` + t · `direction` enters it, or `never`.
  [[nodiscard]] float hit(const Vec& origin, const Vec& direction) const;
  /// For a point on its surface.
  [[nodiscard]] Spot spot(const Vec& point) const;
  /// From a point outside to its surface; 0 inside.
  [[nodiscard]] float distance_m(const Vec& point) const;
  /// The greatest `direction` · p of its points, for a unit `direction`.
  [[nodiscard]] float extent_m(const Vec& direction) const;

  [[nodiscard]] const Body& body() const { return *body_; }
  [[nodiscard]] const Vec& centre() const { return centre_; }
  [[nodiscard]] float radius_m() const { return radius_m_; }
  /// How far from its surface it dims the room's light.
  [[nodiscard]] float shade_m() const { return shade_m_; }

  friend bool operator==(const Solid&, const Solid&) = default;

 private:
  const Body* body_;
  Eigen::Matrix3f to_body_;
  Vec centre_;
  Vec half_;
  float radius_m_;
  float shade_m_;
};

}  // namespace rangeline::sim
