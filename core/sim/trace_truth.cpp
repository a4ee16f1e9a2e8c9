// Computes the ground truth of the stripe. It sweeps a ray across the laser's fan, finds where the
// ray lands, and projects that point into the picture if the camera can see it.

#include <cmath>
#include <numeric>

#include "core/rig/geometry.hpp"
#include "core/sim/scene_snapshot.hpp"
#include "core/sim/sensor_image.hpp"
#include "core/sim/truth.hpp"

namespace rangeline::sim {
namespace {

/// The sweep goes this far to each side, which is 83° and so beyond the field of view.
constexpr double half_fan_rad = 1.45;
/// The spacing of the truth's points in the picture.
constexpr double spacing_px = 0.25;
/// Two successive points that are farther apart than this have a break in the stripe between them.
constexpr double longest_join_px = 0.6;
/// A point within this distance of a break, or of a steep part of the stripe, is not graded.
constexpr double clear_of_breaks_px = 3;
/// A point is graded only if the laser raises one channel by this much after gamma, and also by
/// `least_signal_to_noise` times the noise.
constexpr float least_contrast = 12.0F / 255;
constexpr float least_signal_to_noise = 5;
/// The ray from the camera to a point ends at t = 1. A hit before this t hides the point.
constexpr float view_ray_end = 0.9995F;

class StripeTracer {
 public:
  StripeTracer(const Scene& scene, const CameraRays& rays, double time_s, std::size_t laser_index)
      : scene_(scene),
        rays_(rays),
        snapshot_(scene, time_s),
        laser_index_(static_cast<int>(laser_index)),
        all_solids_(scene.bodies.size()) {
    std::iota(all_solids_.begin(), all_solids_.end(), 0);
    const Vec& normal = laser().beam.normal();
    across_ = std::abs(normal.y()) >= std::abs(normal.x()) ? 1 : 0;
  }

  /// Returns the point at which the laser's ray at this fan angle lands, or nothing if the camera
  /// does not see that point.
  [[nodiscard]] std::optional<TruePoint> trace_ray(double angle_rad) const {
    const Beam& beam = laser().beam;
    const Vec direction = beam.direction(static_cast<float>(angle_rad));
    const RayHit hit = snapshot_.first_hit(beam.origin(), direction, laser().touched_solids);
    if (hit.solid < 0) return std::nullopt;
    const Vec point = beam.origin() + hit.t * direction;
    if (point.z() <= 0) return std::nullopt;
    const Eigen::Vector2d pixel = project(*scene_.rig.lens, point.cast<double>());
    const auto [width, height] = *scene_.rig.image_size;
    const Eigen::AlignedBox2d picture(Eigen::Vector2d(-0.5, -0.5),
                                      Eigen::Vector2d(width - 0.5, height - 0.5));
    // The distortion polynomial folds points from far outside the view back into the picture. Such
    // a point does not lie on the viewing ray of its pixel.
    if (!picture.contains(pixel) || !ray_at(pixel).isApprox(point / point.z(), 0.01F)) return {};
    if (snapshot_.first_hit(Vec::Zero(), point, all_solids_).t < view_ray_end) return std::nullopt;
    return TruePoint{pixel, point.cast<double>(), is_detectable(pixel, point, hit.solid)};
  }

  /// Follows the rays of the whole fan. At a break the step is halved up to four times, to find the
  /// stripe's end precisely.
  [[nodiscard]] std::vector<TruePoint> sweep() const {
    const double step_rad = spacing_px / scene_.rig.lens->fx_px;
    const double finest_rad = step_rad / 16;
    std::vector<TruePoint> points;
    std::optional<TruePoint> last;
    double stride_rad = step_rad;
    for (double angle_rad = -half_fan_rad; angle_rad < half_fan_rad;) {
      std::optional<TruePoint> next = trace_ray(angle_rad + stride_rad);
      const bool joined = last && next && (next->pixel - last->pixel).norm() < longest_join_px;
      if ((last || next) && !joined && stride_rad > finest_rad) {
        stride_rad /= 2;
        continue;
      }
      if (next) {
        next->joined = joined;
        points.push_back(*next);
      }
      last = next;
      angle_rad += stride_rad;
      stride_rad = std::min(step_rad, 2 * stride_rad);
    }
    ungrade_near_breaks(points);
    return points;
  }

 private:
  [[nodiscard]] const PlacedLaser& laser() const { return snapshot_.lasers()[laser_index_]; }

  [[nodiscard]] Vec ray_at(const Eigen::Vector2d& pixel) const {
    return rays_.through(static_cast<float>(pixel.x()), static_cast<float>(pixel.y()));
  }

  /// Whether a detector can be expected to find the stripe here: both its flanks lie in the picture
  /// and on the same solid as its centre, and its contrast is well above the noise.
  [[nodiscard]] bool is_detectable(const Eigen::Vector2d& pixel, const Vec& point,
                                   int solid) const {
    const double sigma_px = laser().beam.sigma_m(point.norm()) * scene_.rig.lens->fy_px / point.z();
    const Size size = *scene_.rig.image_size;
    for (const double side : {-1, 1}) {
      const Eigen::Vector2d flank =
          pixel + side * (2.5 * sigma_px + 2) * Eigen::Vector2d::Unit(across_);
      if (flank[across_] < 0 || flank[across_] > (across_ == 1 ? size.height : size.width) - 1 ||
          snapshot_.first_hit(Vec::Zero(), ray_at(flank), all_solids_).solid != solid) {
        return false;
      }
    }
    RayPacket packet;
    packet.add(point / point.z());
    snapshot_.solids()[solid].intersect_packet(packet, solid);
    LightSample sample;
    snapshot_.shade(packet, {}, {&sample, 1});
    // The lens's blur and the pixel's own size lower the stripe's peak by this factor.
    const auto peak_factor =
        static_cast<float>(sigma_px / std::hypot(sigma_px, scene_.sensor.blur_px, 0.5));
    Rgb lit = sample.room + peak_factor * sample.lasers[laser_index_] * laser().response;
    if (scene_.sensor.mono) {
      sample.room.fill(sample.room.mean());
      lit.fill(lit.mean());
    }
    lit = lit.min(1);
    for (int c = 0; c < 3; ++c) {
      const float contrast = gamma_encoded(lit[c]) - gamma_encoded(sample.room[c]);
      if (contrast >
          std::max(least_contrast, least_signal_to_noise * encoded_noise(scene_.sensor, lit[c])))
        return true;
    }
    return false;
  }

  /// Clears `graded` near the stripe's ends and breaks, and wherever it slants by more than 45°.
  void ungrade_near_breaks(std::vector<TruePoint>& points) const {
    const int along = 1 - across_;
    const auto ungrade_from = [&](std::size_t start, int step) {
      for (std::size_t i = start; i < points.size(); i += step) {
        if (std::abs(points[i].pixel[along] - points[start].pixel[along]) > clear_of_breaks_px)
          break;
        points[i].graded = false;
      }
    };
    for (std::size_t i = 0; i <= points.size(); ++i) {
      if (i < points.size() && points[i].joined) {
        const Eigen::Vector2d step = (points[i].pixel - points[i - 1].pixel).cwiseAbs();
        if (step[across_] <= step[along]) continue;
      }
      ungrade_from(i, 1);
      ungrade_from(i - 1, -1);
    }
  }

  const Scene& scene_;
  const CameraRays& rays_;
  SceneSnapshot snapshot_;
  int laser_index_;
  std::vector<int> all_solids_;
  int across_;  ///< The axis that runs across the stripe: 0 for u, 1 for v.
};

}  // namespace

Truth trace_truth(const Scene& scene, const CameraRays& rays, double time_s, std::size_t laser) {
  const Shape shape = scene.rig.of_laser(laser).settings.shape;
  if (scene.lasers.at(laser).power <= 0) return {};
  const StripeTracer tracer(scene, rays, time_s, laser);
  if (shape == Shape::line) return {tracer.sweep()};
  const auto dot = tracer.trace_ray(0);
  return dot ? Truth{{*dot}} : Truth{};
}

}  // namespace rangeline::sim
