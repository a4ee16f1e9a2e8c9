#include <cmath>
#include <numeric>

#include "core/rig/geometry.hpp"
#include "core/sim/exposure.hpp"
#include "core/sim/stage.hpp"
#include "core/sim/truth.hpp"

namespace rangeline::sim {
namespace {

constexpr double half_fan_rad = 1.45;
constexpr double spacing_px = 0.25;
constexpr double longest_join_px = 0.6;
constexpr double clear_of_breaks_px = 3;
/// A stripe is graded if it adds this much to a channel, and five times the noise.
constexpr float least_contrast = 12.0F / 255;

class Tracer {
 public:
  Tracer(const Scene& scene, const CameraRays& rays, double time_s)
      : scene_(scene), rays_(rays), stage_(scene, time_s), all_(scene.bodies.size()) {
    std::iota(all_.begin(), all_.end(), 0);
    const Vec& normal = stage_.beam().normal();
    across_ = std::abs(normal.y()) >= std::abs(normal.x()) ? 1 : 0;
  }

  /// Where one of the laser's rays lands, if the camera sees that.
  [[nodiscard]] std::optional<TruePoint> follow(double angle_rad) const {
    const Beam& beam = stage_.beam();
    const Vec direction = beam.direction(static_cast<float>(angle_rad));
    const Hit hit = stage_.first_hit(beam.origin(), direction, stage_.touched_by_beam());
    if (hit.solid < 0) return std::nullopt;
    const Vec point = beam.origin() + hit.t * direction;
    if (point.z() <= 0) return std::nullopt;
    const Eigen::Vector2d pixel = project(*scene_.rig.lens, point.cast<double>());
    const auto [width, height] = *scene_.rig.image_size;
    const Eigen::AlignedBox2d picture(Eigen::Vector2d(-0.5, -0.5),
                                      Eigen::Vector2d(width - 0.5, height - 0.5));
    // Distortion folds points far outside the view back into the picture; their rays disagree.
    if (!picture.contains(pixel) || !ray_at(pixel).isApprox(point / point.z(), 0.01F)) return {};
    if (stage_.first_hit(Vec::Zero(), point, all_).t < 0.9995F) return std::nullopt;
    return TruePoint{pixel, point.cast<double>(), stands_out(pixel, point, hit.solid)};
  }

  [[nodiscard]] std::vector<TruePoint> sweep() const {
    const double step_rad = spacing_px / scene_.rig.lens->fx_px;
    const double finest_rad = step_rad / 16;
    std::vector<TruePoint> points;
    std::optional<TruePoint> last;
    double stride_rad = step_rad;
    for (double angle_rad = -half_fan_rad; angle_rad < half_fan_rad;) {
      std::optional<TruePoint> next = follow(angle_rad + stride_rad);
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
  [[nodiscard]] Vec ray_at(const Eigen::Vector2d& pixel) const {
    return rays_.at(static_cast<float>(pixel.x()), static_cast<float>(pixel.y()));
  }

  /// Whether both flanks of the stripe lie on its body, in the picture, and it beats the noise.
  [[nodiscard]] bool stands_out(const Eigen::Vector2d& pixel, const Vec& point, int solid) const {
    const double sigma_px =
        stage_.beam().sigma_m(point.norm()) * scene_.rig.lens->fy_px / point.z();
    const Size size = *scene_.rig.image_size;
    for (const double side : {-1, 1}) {
      const Eigen::Vector2d flank =
          pixel + side * (2.5 * sigma_px + 2) * Eigen::Vector2d::Unit(across_);
      if (flank[across_] < 0 || flank[across_] > (across_ == 1 ? size.height : size.width) - 1 ||
          stage_.first_hit(Vec::Zero(), ray_at(flank), all_).solid != solid) {
        return false;
      }
    }
    Bundle bundle;
    bundle.add(point / point.z());
    stage_.solids()[solid].intercept(bundle, solid);
    Sample sample;
    stage_.light(bundle, {}, {&sample, 1});
    const auto kept =
        static_cast<float>(sigma_px / std::hypot(sigma_px, scene_.sensor.blur_px, 0.5));
    Rgb lit = sample.room + kept * sample.laser * stage_.laser_response();
    if (scene_.sensor.mono) {
      sample.room.fill(sample.room.mean());
      lit.fill(lit.mean());
    }
    lit = lit.min(1);
    for (int c = 0; c < 3; ++c) {
      const float contrast = gamma_encoded(lit[c]) - gamma_encoded(sample.room[c]);
      if (contrast > std::max(least_contrast, 5 * encoded_noise(scene_.sensor, lit[c])))
        return true;
    }
    return false;
  }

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
  Stage stage_;
  std::vector<int> all_;
  int across_;  ///< The pixel coordinate that runs across the stripe.
};

}  // namespace

Truth trace_truth(const Scene& scene, const CameraRays& rays, double time_s) {
  if (scene.laser.power <= 0) return {};
  const Tracer tracer(scene, rays, time_s);
  if (scene.rig.settings.shape == Shape::line) return {tracer.sweep()};
  const auto dot = tracer.follow(0);
  return dot ? Truth{{*dot}} : Truth{};
}

}  // namespace rangeline::sim
