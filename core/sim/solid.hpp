#pragma once

#include <array>
#include <limits>

#include "core/sim/scene.hpp"

namespace rangeline::sim {

using Vec = Eigen::Vector3f;

inline constexpr float never = std::numeric_limits<float>::infinity();

/// Rays (x, y, 1) from the camera. They are worked on together, in loops that the compiler
/// vectorises.
struct Bundle {
  static constexpr int capacity = 17 * 17;
  template <typename Value>
  using Each = std::array<Value, capacity>;

  int count = 0;
  Each<float> x;
  Each<float> y;
  Each<float> t;    ///< Where each first hits something, which is that point's z; or `never`.
  Each<int> solid;  ///< What it hits, or −1.

  void add(const Vec& ray) {
    x[count] = ray.x();
    y[count] = ray.y();
    t[count] = never;
    solid[count++] = -1;
  }
  [[nodiscard]] Vec point(int i) const { return {x[i] * t[i], y[i] * t[i], t[i]}; }
};

/// A vector for each ray of a bundle.
struct Vectors {
  Bundle::Each<float> x;
  Bundle::Each<float> y;
  Bundle::Each<float> z;

  Vec operator[](int i) const { return {x[i], y[i], z[i]}; }
  void set(int i, const Vec& value) {
    x[i] = value.x();
    y[i] = value.y();
    z[i] = value.z();
  }
};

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
  /// Takes over, as `index`, the rays that hit it before what they have hit so far.
  void intercept(Bundle& bundle, int index) const;
  /// Lowers the openness of the probes near it, but for those of the rays that hit itself.
  void shade(const Bundle& bundle, int index, const Vectors& probes,
             Bundle::Each<float>& openness) const;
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
  template <Form form>
  [[nodiscard]] float hit_as(const Vec& from, const Vec& along) const;
  template <Form form>
  [[nodiscard]] float distance_as(const Vec& point) const;
  [[nodiscard]] Vec to_body(const Vec& direction) const;

  const Body* body_;
  Eigen::Matrix3f to_body_;
  Vec centre_;
  Vec half_;
  float radius_m_;
  float shade_m_;
};

}  // namespace rangeline::sim
