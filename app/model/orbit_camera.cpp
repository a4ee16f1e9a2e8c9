#include "app/model/orbit_camera.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rangeline::ui {
namespace {

/// The tangent of half the vertical field of view, which is about 30°.
constexpr float half_view_slope = 0.27F;
constexpr float quarter_turn_rad = std::numbers::pi_v<float> / 2;

}  // namespace

void OrbitCamera::follow(const DisplayModel& model) {
  constexpr float ignored_share = 0.1F;
  const ObjectBounds& now = model.bounds;
  const float change_m = (now.centre_m - bounds_.centre_m).norm() +
                         std::abs(now.radius_m - bounds_.radius_m) +
                         std::abs(now.height_m - bounds_.height_m) / 2;
  heading_rad_ = model.frame.heading_rad;
  if (has_followed_ && change_m <= ignored_share * now.reach_m()) return;
  has_followed_ = true;
  bounds_ = now;
  if (is_placed_by_user_) return;
  target_m_ = now.centre_m;
  distance_m_ = whole_view_distance_m();
}

float OrbitCamera::whole_view_distance_m() const {
  constexpr float margin = 1.36F;
  return margin * bounds_.reach_m() / half_view_slope;
}

void OrbitCamera::orbit_by(const Eigen::Vector2f& drag) {
  constexpr float rad_per_view_height = 4;
  azimuth_rad_ -= rad_per_view_height * drag.x();
  elevation_rad_ = std::clamp(elevation_rad_ + rad_per_view_height * drag.y(), -quarter_turn_rad,
                              quarter_turn_rad);
}

void OrbitCamera::shift_target(const Eigen::Vector2f& on_screen) {
  target_m_ +=
      display_from_eye() * Eigen::Vector3f(on_screen.x(), -on_screen.y(), 0) * view_height_m();
  is_placed_by_user_ = true;
}

void OrbitCamera::pan_by(const Eigen::Vector2f& drag) { shift_target(-drag); }

void OrbitCamera::zoom_by(float factor, const Eigen::Vector2f& anchor) {
  constexpr float most_magnification = 100;
  constexpr float least_magnification = 0.05F;
  const float distance_m =
      std::clamp(distance_m_ / factor, whole_view_distance_m() / most_magnification,
                 whole_view_distance_m() / least_magnification);
  shift_target(anchor * (1 - distance_m / distance_m_));
  distance_m_ = distance_m;
}

Eigen::Matrix3f OrbitCamera::display_from_eye() const {
  return (Eigen::AngleAxisf(heading_rad_ + azimuth_rad_, Eigen::Vector3f::UnitZ()) *
          Eigen::AngleAxisf(quarter_turn_rad - elevation_rad_, Eigen::Vector3f::UnitX()))
      .toRotationMatrix();
}

Eigen::Isometry3f OrbitCamera::eye_from_display() const {
  Eigen::Isometry3f eye = Eigen::Isometry3f::Identity();
  eye.linear() = display_from_eye();
  eye.translation() = target_m_ + distance_m_ * eye.linear().col(2);
  return eye.inverse();
}

Eigen::Matrix4f OrbitCamera::clip_from_eye(float width_over_height) const {
  // The far plane is at infinity, so that no background is cut off.
  const float near_m = distance_m_ / 50;
  Eigen::Matrix4f matrix = Eigen::Matrix4f::Zero();
  matrix(0, 0) = 1 / (half_view_slope * width_over_height);
  matrix(1, 1) = 1 / half_view_slope;
  matrix(2, 2) = matrix(3, 2) = -1;
  matrix(2, 3) = -2 * near_m;
  return matrix;
}

float OrbitCamera::view_height_m() const { return 2 * half_view_slope * distance_m_; }

}  // namespace rangeline::ui
