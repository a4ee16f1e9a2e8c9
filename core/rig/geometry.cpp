#include "core/rig/geometry.hpp"

#include <cmath>
#include <numbers>
#include "core/base/angles.hpp"

namespace rangeline {
namespace {

/// Applies OpenCV's distortion model to a point in normalised image coordinates (x / z, y / z).
Eigen::Vector2d distorted(const Lens& lens, const Eigen::Vector2d& ideal) {
  const auto& k = lens.distortion;
  const double r2 = ideal.squaredNorm();
  if (lens.model == DistortionModel::equidistant) {
    if (r2 == 0) return ideal;
    const double r = std::sqrt(r2);
    const double theta = std::atan(r);
    const double t2 = theta * theta;
    return ideal * (theta / r * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3])))));
  }
  const double radial =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const double x = ideal.x();
  const double y = ideal.y();
  return {x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x),
          y * radial + 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y)};
}

}  // namespace

Eigen::Vector2d project(const Lens& lens, const Eigen::Vector3d& point) {
  const Eigen::Vector2d distorted_point = distorted(lens, point.hnormalized());
  return {lens.fx_px * distorted_point.x() + lens.cx_px,
          lens.fy_px * distorted_point.y() + lens.cy_px};
}

std::optional<Eigen::Vector3d> unproject(const Lens& lens, const Eigen::Vector2d& pixel) {
  // Newton's method, with a Jacobian from finite differences.
  constexpr int max_iterations = 30;
  constexpr double difference_step = 1e-7;
  constexpr double max_squared_error = 1e-22;
  const Eigen::Vector2d distorted_point((pixel.x() - lens.cx_px) / lens.fx_px,
                                        (pixel.y() - lens.cy_px) / lens.fy_px);
  Eigen::Vector2d ideal = distorted_point;
  for (int step = 0; step < max_iterations; ++step) {
    const Eigen::Vector2d estimate = distorted(lens, ideal);
    if ((estimate - distorted_point).squaredNorm() < max_squared_error) return ideal.homogeneous();
    Eigen::Matrix2d jacobian;
    jacobian << distorted(lens, ideal + Eigen::Vector2d(difference_step, 0)) - estimate,
        distorted(lens, ideal + Eigen::Vector2d(0, difference_step)) - estimate;
    // Beyond the radius at which the polynomial stops growing, any solution would be spurious.
    if (jacobian.determinant() <= 0 || jacobian.trace() <= 0) break;
    ideal -= (jacobian / difference_step).inverse() * (estimate - distorted_point);
  }
  return std::nullopt;
}

std::optional<Lens> effective_lens(const Rig& rig, Size frame_size) {
  if (rig.lens || !rig.angular || rig.angular->fits.empty()) return rig.lens;
  const double focal_px = 1 / rig.angular->fits.front().rad_per_px;
  return Lens{.fx_px = focal_px,
              .fy_px = focal_px,
              .cx_px = (frame_size.width - 1) / 2.0,
              .cy_px = (frame_size.height - 1) / 2.0};
}

Eigen::Isometry3d robot_from_optical(const Mounting& mounting) {
  const auto rotation = [](double degrees, const Eigen::Vector3d& axis) {
    return Eigen::AngleAxisd(degrees * std::numbers::pi / 180, axis).toRotationMatrix();
  };
  Eigen::Matrix3d body_from_optical;
  body_from_optical << 0, 0, 1, -1, 0, 0, 0, -1, 0;
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.linear() = rotation(mounting.yaw_deg, Eigen::Vector3d::UnitZ()) *
                  rotation(mounting.pitch_deg, Eigen::Vector3d::UnitY()) *
                  rotation(mounting.roll_deg, Eigen::Vector3d::UnitX()) * body_from_optical;
  pose.translation() << mounting.x_m, mounting.y_m, mounting.height_m;
  return pose;
}

Mounting levelled(Mounting mounting, const Eigen::Vector3d& up) {
  const Eigen::Vector3d left_before = -robot_from_optical(mounting).linear().col(0);
  mounting.pitch_deg = deg_per_rad * std::atan2(-up.z(), up.head<2>().norm());
  mounting.roll_deg = up.head<2>().norm() < 1e-6 ? 0 : deg_per_rad * std::atan2(-up.x(), -up.y());
  constexpr double nearly_vertical_deg = 75;
  if (mounting.pitch_deg > nearly_vertical_deg) {
    // For a camera that looks nearly straight down, roll and yaw turn about almost the same axis.
    // Adjust the yaw so that the picture's left still points the same way on the ground.
    const Eigen::Vector3d left = -robot_from_optical(mounting).linear().col(0);
    const double turn_rad =
        std::atan2(left.cross(left_before).z(), left.head<2>().dot(left_before.head<2>()));
    mounting.yaw_deg = std::remainder(mounting.yaw_deg + deg_per_rad * turn_rad, 360);
  }
  return mounting;
}

Eigen::Vector3d sheet_of(const Rig& rig) {
  if (rig.laser_plane)
    return Eigen::Vector3d(rig.laser_plane->normal.data()) / rig.laser_plane->distance_m;
  const AngularModel& model = rig.angular.value();
  Eigen::Vector3d towards(0, 0, std::tan(model.fits.at(0).offset_rad));
  const bool sideways = model.nearer_is == Direction::left || model.nearer_is == Direction::right;
  const bool negative = model.nearer_is == Direction::left || model.nearer_is == Direction::up;
  towards[sideways ? 0 : 1] = negative ? -1 : 1;
  return towards / model.baseline_m;
}

double bow_per_m_of(const Rig& rig) {
  return rig.laser_plane ? -rig.laser_plane->bow / rig.laser_plane->distance_m : 0;
}

Coordinates moving_coordinates(const Rig& rig) {
  if (rig.settings.coordinates != Coordinates::fixed) return rig.settings.coordinates;
  return rig.mounting ? Coordinates::robot : Coordinates::camera;
}

void move_points(std::span<Point> points, const Eigen::Isometry3d& transform) {
  for (Point& point : points) {
    const Eigen::Vector3f moved = (transform * position_of(point)).cast<float>();
    point.x_m = moved.x();
    point.y_m = moved.y();
    point.z_m = moved.z();
  }
}

Eigen::Isometry3d to_isometry(const Pose& pose) {
  return Eigen::Translation3d(Eigen::Vector3d(pose.position_m.data())) *
         Eigen::Quaterniond(pose.quaternion.data()).normalized();
}

Pose to_pose(const Eigen::Isometry3d& transform) {
  Pose pose;
  Eigen::Vector3d::Map(pose.position_m.data()) = transform.translation();
  Eigen::Vector4d::Map(pose.quaternion.data()) = Eigen::Quaterniond(transform.linear()).coeffs();
  return pose;
}

Eigen::Isometry3d posed_from_optical(const Rig& rig) {
  return rig.mounting ? robot_from_optical(*rig.mounting) : Eigen::Isometry3d::Identity();
}

Eigen::Isometry3d optical_from_scan(const Rig& rig) {
  return moving_coordinates(rig) == Coordinates::robot
             ? robot_from_optical(rig.mounting.value()).inverse()
             : Eigen::Isometry3d::Identity();
}

PointLocator::PointLocator(const Rig& rig, Size frame_size)
    : lens_(effective_lens(rig, frame_size).value()),
      sheet_(sheet_of(rig)),
      bow_per_m_(bow_per_m_of(rig)),
      optical_from_scan_(optical_from_scan(rig)) {}

std::optional<Eigen::Vector3d> PointLocator::operator()(const Point& point) const {
  if (!std::isnan(point.z_m)) return optical_from_scan_ * position_of(point);
  if (std::isnan(point.u_px)) return std::nullopt;
  const auto ray = unproject(lens_, {point.u_px, point.v_px});
  const double inverse = ray ? inverse_depth(sheet_, bow_per_m_, *ray) : 0;
  if (!ray || inverse <= 0) return std::nullopt;
  return *ray / inverse;
}

}  // namespace rangeline
