#include "core/sim/stage.hpp"

#include <algorithm>
#include <cmath>

#include "core/sim/paints.hpp"

namespace rangeline::sim {
namespace {

Rgb light_colour(const Lighting& lighting) {
  const Rgb filament(1.25F, 0.85F, 0.42F);
  return filament.pow(static_cast<float>(lighting.warmth)) * static_cast<float>(lighting.level);
}

float highlight(const Vec& normal, const Vec& to_lamp, const Vec& ray) {
  float peak = std::max(0.0F, normal.dot((to_lamp - ray.normalized()).normalized()));
  for (int squaring = 0; squaring < 6; ++squaring) peak *= peak;
  return peak;
}

}  // namespace

Stage::Stage(const Scene& scene, double time_s)
    : beam_(scene), light_(light_colour(scene.lighting)) {
  const Eigen::Isometry3d optical_from_world = scene.world_from_optical.inverse();
  lamp_ = (optical_from_world * scene.lighting.lamp_m).cast<float>();
  up_ = optical_from_world.linear().col(2).cast<float>();
  const Rgb pure = pure_hue(scene.laser.hue_deg);
  laser_colour_ = pure / pure.sum();
  laser_response_ = pure + static_cast<float>(scene.sensor.cross_talk) * (1 - pure);
  for (const Body& body : scene.bodies) {
    solids_.emplace_back(body, optical_from_world * body.pose(time_s));
    if (beam_.may_touch(solids_.back())) {
      touched_by_beam_.push_back(static_cast<int>(solids_.size()) - 1);
    }
  }
}

Hit Stage::first_hit(const Vec& origin, const Vec& direction, Cast among) const {
  Hit first;
  for (const int index : among) {
    const float t = solids_[index].hit(origin, direction);
    if (t < first.t) first = {index, t};
  }
  return first;
}

Sample Stage::look(const Vec& ray, Cast visible, Cast nearby) const {
  const Hit hit = std::isnan(ray.x()) ? Hit{} : first_hit(Vec::Zero(), ray, visible);
  if (hit.solid < 0) return {};
  const Solid& solid = solids_[hit.solid];
  const Body& body = solid.body();
  const Vec point = ray * hit.t;
  const auto [normal, u_m, v_m] = solid.spot(point);
  const Rgb albedo = body.paint(u_m, v_m);
  Sample sample{.hit = hit};

  if (const float irradiance = beam_.irradiance(point, normal); irradiance > 0) {
    sample.in_beam = true;
    if (laser_reaches(point, hit.solid)) sample.laser = irradiance * (albedo * laser_colour_).sum();
  }
  if (body.glow > 0) {
    sample.room = albedo * body.glow;
    return sample;
  }
  const float lamp_distance2 = (lamp_ - point).squaredNorm();
  const Vec to_lamp = (lamp_ - point) / std::sqrt(lamp_distance2);
  const float direct = std::max(0.0F, normal.dot(to_lamp)) * 0.75F / (1 + 0.11F * lamp_distance2);
  const float scattered = 0.2F + 0.07F * normal.dot(up_);
  // Looking for neighbours a little towards the lamp leans the soft shadows away from it.
  const float open = openness(point + 0.03F * (to_lamp + normal), hit.solid, nearby);
  sample.room = albedo * (direct + scattered) * open;
  if (body.gloss > 0) sample.room += body.gloss * highlight(normal, to_lamp, ray);
  sample.room *= light_;
  return sample;
}

float Stage::openness(const Vec& point, int own, Cast nearby) const {
  float open = 1;
  for (const int index : nearby) {
    if (index == own) continue;
    const Solid& other = solids_[index];
    const float distance_m = other.distance_m(point);
    if (distance_m >= other.shade_m()) continue;
    const float closeness = 1 - distance_m / other.shade_m();
    open *= 1 - 0.62F * closeness * closeness;
  }
  return open;
}

bool Stage::laser_reaches(const Vec& point, int own) const {
  const Vec path = point - beam_.origin();
  return std::ranges::none_of(touched_by_beam_, [&](int index) {
    return index != own && solids_[index].hit(beam_.origin(), path) < 0.9999F;
  });
}

}  // namespace rangeline::sim
