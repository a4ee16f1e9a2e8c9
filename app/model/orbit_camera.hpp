#pragma once

#include <Eigen/Geometry>

#include "app/model/display_model.hpp"

namespace rangeline::ui {

/// The 3D view's camera. It looks at a target from a distance, and stays upright. Until the user
/// pans or zooms, it keeps the whole object in view.
///
/// Distances on the screen are shares of the view's height, with x to the right and y down.
class OrbitCamera {
 public:
  /// Keeps the model in view. Small changes of its bounds are ignored, so that a growing cloud
  /// does not shake.
  void follow(const DisplayModel& model);
  /// Goes back to the first direction, and to showing the whole object.
  void reset() { *this = {}; }

  /// Turns the object as if it were dragged by this much.
  void orbit_by(const Eigen::Vector2f& drag);
  void pan_by(const Eigen::Vector2f& drag);
  /// Magnifies by `factor`. What lies at the target's depth under `anchor`, which counts from the
  /// view's centre, stays in place.
  void zoom_by(float factor, const Eigen::Vector2f& anchor = Eigen::Vector2f::Zero());

  /// The eye's frame has x to the right, y up and z towards the viewer.
  [[nodiscard]] Eigen::Isometry3f eye_from_display() const;
  /// Returns the perspective matrix from the eye's frame to clip coordinates from -1 to 1.
  [[nodiscard]] Eigen::Matrix4f clip_from_eye(float width_over_height) const;
  /// The length that the view's height shows at the target's depth.
  [[nodiscard]] float view_height_m() const;
  /// The bounds that the camera has followed last.
  [[nodiscard]] const ObjectBounds& bounds() const { return bounds_; }

 private:
  [[nodiscard]] Eigen::Matrix3f display_from_eye() const;
  [[nodiscard]] float whole_view_distance_m() const;
  void shift_target(const Eigen::Vector2f& on_screen);

  ObjectBounds bounds_;
  bool has_followed_ = false;
  bool is_placed_by_user_ = false;
  Eigen::Vector3f target_m_ = Eigen::Vector3f::Zero();
  float distance_m_ = 0.3F;
  float heading_rad_ = 0;
  float azimuth_rad_ = 0.5F;  ///< From the heading.
  float elevation_rad_ = 0.45F;
};

}  // namespace rangeline::ui
