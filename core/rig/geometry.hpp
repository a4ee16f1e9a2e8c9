#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <optional>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// A rig's geometry on the host, for what is not ranging: rendering, fitting and frames of
/// reference.
namespace rangeline {

/// The pixel at which a point of the optical frame is seen. It must lie in front of the camera.
Eigen::Vector2d project(const Lens& lens, const Eigen::Vector3d& point);

/// The ray (x, y, 1) through a pixel, or nothing where the distortion cannot be undone.
std::optional<Eigen::Vector3d> unproject(const Lens& lens, const Eigen::Vector2d& pixel);

/// The rig's lens; for an angular model without one, the pinhole that stands in for it.
std::optional<Lens> effective_lens(const Rig& rig, Size frame_size);

/// Takes points from the optical frame to the robot's.
Eigen::Isometry3d robot_from_optical(const Mounting& mounting);

/// The mounting with the pitch and roll at which `up`, in the optical frame, is the robot's z.
Mounting levelled(Mounting mounting, const Eigen::Vector3d& up);

/// A calibrated rig's plane as normal / distance. An angular model gives the one that it
/// approximates.
Eigen::Vector3d sheet_of(const Rig& rig);

/// What a bowed sheet adds to 1 / z, for a ray that runs at 45° to the optical axis, along the
/// stripe.
double bow_per_m_of(const Rig& rig);

/// 1 / z where the ray (x, y, 1) meets a sheet that has this plane, as normal / distance, and bow.
inline double inverse_depth(const Eigen::Vector3d& plane, double bow_per_m,
                            const Eigen::Vector3d& ray) {
  const double aside = plane.y() * ray.x() - plane.x() * ray.y();
  return plane.dot(ray) + bow_per_m * aside * aside / plane.head<2>().squaredNorm();
}

/// Finds the points of a calibrated rig's scans in the optical frame, whatever their coordinates.
class Locator {
 public:
  Locator(const Rig& rig, Size frame_size);

  /// Also of a point that is outside the chosen range, and so has only its pixel.
  [[nodiscard]] std::optional<Eigen::Vector3d> operator()(const Point& point) const;

 private:
  Lens lens_;
  Eigen::Vector3d sheet_;
  double bow_per_m_;
  Eigen::Isometry3d optical_from_scan_;
};

/// Takes a point's x, y and z to the optical frame.
Eigen::Isometry3d optical_from_scan(const Rig& rig);

inline Eigen::Vector3d position_of(const Point& point) { return {point.x_m, point.y_m, point.z_m}; }

}  // namespace rangeline
