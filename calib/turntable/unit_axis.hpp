#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace rangeline::calib {

/// What a turn of the table does to a point in the optical frame. A point at the inverse depth w on
/// the ray r = (x, y, 1) moves onto the ray rotation · r + w · translation.
struct TableTurn {
  Eigen::Matrix3d rotation;
  Eigen::Vector3d translation;
};

/// A turntable's axis as one camera can know it, which is without a scale. The unit of length is
/// the distance from the lens to the axis. The table's coordinates have their origin at the point
/// of the axis that is nearest to the lens, and z along the axis. At the angle 0, x points away
/// from the lens.
struct UnitAxis {
  Eigen::Matrix3d optical_from_table = Eigen::Matrix3d::Identity();

  /// The axis of this direction that passes through `point`, or through a multiple of it.
  static UnitAxis through(const Eigen::Vector3d& point, const Eigen::Vector3d& direction) {
    const Eigen::Vector3d z = direction.normalized();
    const Eigen::Vector3d y = z.cross(point).normalized();
    UnitAxis axis;
    axis.optical_from_table << y.cross(z), y, z;
    return axis;
  }

  [[nodiscard]] Eigen::Vector3d direction() const { return optical_from_table.col(2); }
  [[nodiscard]] Eigen::Vector3d origin() const { return optical_from_table.col(0); }

  /// The axis after a small rotation about the lens, given in the table's coordinates.
  [[nodiscard]] UnitAxis rotated(const Eigen::Vector3d& rotation_rad) const {
    return {optical_from_table * Eigen::AngleAxisd(rotation_rad.norm(), rotation_rad.normalized())};
  }

  /// The rotation from the table's coordinates to the optical frame when the table is at an angle.
  [[nodiscard]] Eigen::Matrix3d rotation_at(double angle_rad) const {
    const double cosine = std::cos(angle_rad);
    const double sine = std::sin(angle_rad);
    Eigen::Matrix3d rotation;
    rotation << cosine * origin() + sine * optical_from_table.col(1),
        cosine * optical_from_table.col(1) - sine * origin(), direction();
    return rotation;
  }
  [[nodiscard]] Eigen::Vector3d to_optical(const Eigen::Vector3d& point, double angle_rad) const {
    return rotation_at(angle_rad) * point + origin();
  }
  [[nodiscard]] Eigen::Vector3d to_table(const Eigen::Vector3d& point, double angle_rad) const {
    return rotation_at(angle_rad).transpose() * (point - origin());
  }

  [[nodiscard]] TableTurn turn(double angle_rad) const {
    const Eigen::Matrix3d rotation = rotation_at(angle_rad) * optical_from_table.transpose();
    return {rotation, origin() - rotation * origin()};
  }

  /// Whether a point in the optical frame is near enough to the axis to be on the table.
  [[nodiscard]] bool can_carry(const Eigen::Vector3d& point) const {
    constexpr double most_radius = 0.85;  // Of the lens's distance from the axis, or its height.
    const Eigen::Vector3d on_table = optical_from_table.transpose() * (point - origin());
    return point.z() > 0 &&
           on_table.head<2>().norm() < most_radius * std::max(1.0, std::abs(on_table.z()));
  }
};

}  // namespace rangeline::calib
