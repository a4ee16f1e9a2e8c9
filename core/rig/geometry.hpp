#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <optional>
#include <span>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// A rig's geometry on the host, for rendering, calibration and changes of coordinates. Scans are
/// triangulated on the device, by kernels/triangulate.cl. The optical frame is the camera's: x is
/// right, y is down and z is forward. Functions that use a sheet of light take a rig without a list
/// of lasers, as from Rig::of_laser().
namespace rangeline {

/// Returns the pixel at which a point in the optical frame is seen. The point's z must be positive.
Eigen::Vector2d project(const Lens& lens, const Eigen::Vector3d& point);

/// Returns the ray (x, y, 1) through a pixel, or nothing if the distortion cannot be inverted
/// there.
std::optional<Eigen::Vector3d> unproject(const Lens& lens, const Eigen::Vector2d& pixel);

/// Returns the rig's lens. For an angular model without a lens, it returns a centred pinhole whose
/// focal length is 1 / rad_per_px.
std::optional<Lens> effective_lens(const Rig& rig, Size frame_size);

/// Returns the transform from the optical frame to the robot's frame.
Eigen::Isometry3d robot_from_optical(const Mounting& mounting);

/// Returns `mounting` with the pitch and roll at which `up`, a direction in the optical frame, is
/// the robot's z axis.
Mounting levelled(Mounting mounting, const Eigen::Vector3d& up);

/// Returns a calibrated rig's sheet of light as normal / distance, so that sheet · p = 1 for each
/// point p on it. For an angular model it returns the plane that the model approximates.
Eigen::Vector3d sheet_of(const Rig& rig);

/// Returns LaserPlane::bow in the form that inverse_depth() takes: the amount that the bow adds to
/// 1 / z for a ray at 45° from the optical axis, along the stripe.
double bow_per_m_of(const Rig& rig);

/// Returns 1 / z of the point where the ray (x, y, 1) meets the sheet of light. `plane` is as from
/// sheet_of(). A result of 0 or less means that they do not meet in front of the camera.
inline double inverse_depth(const Eigen::Vector3d& plane, double bow_per_m,
                            const Eigen::Vector3d& ray) {
  const double aside = plane.y() * ray.x() - plane.x() * ray.y();
  return plane.dot(ray) + bow_per_m * aside * aside / plane.head<2>().squaredNorm();
}

/// Gives the positions of a scan's points in the optical frame, whichever Coordinates the scan
/// uses. The rig must be calibrated.
class PointLocator {
 public:
  PointLocator(const Rig& rig, Size frame_size);

  /// A point that has only a pixel position, such as a `too_far` point, is triangulated here.
  /// Returns nothing if the point has no pixel position, or if its ray misses the sheet of light.
  [[nodiscard]] std::optional<Eigen::Vector3d> operator()(const Point& point) const;

 private:
  Lens lens_;
  Eigen::Vector3d sheet_;
  double bow_per_m_;
  Eigen::Isometry3d optical_from_scan_;
};

/// Returns the rig's coordinates, or for Coordinates::fixed those of the frame that a Pose
/// describes: `robot` if the rig has a mounting, and otherwise `camera`.
Coordinates moving_coordinates(const Rig& rig);

/// Returns the transform from moving_coordinates() to the optical frame.
Eigen::Isometry3d optical_from_scan(const Rig& rig);

inline Eigen::Vector3d position_of(const Point& point) { return {point.x_m, point.y_m, point.z_m}; }

/// Applies a transform to each point's x, y and z.
void move_points(std::span<Point> points, const Eigen::Isometry3d& transform);

/// Converts between a pose and the transform from the frame that it describes to the fixed frame.
Eigen::Isometry3d to_isometry(const Pose& pose);
Pose to_pose(const Eigen::Isometry3d& transform);

/// Returns the transform from the optical frame to the frame that a Pose describes.
Eigen::Isometry3d posed_from_optical(const Rig& rig);

}  // namespace rangeline
