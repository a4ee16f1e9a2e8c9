#include "calib/fit/hand_eye.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/base/angles.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {

Eigen::Isometry3d HandEye::camera_from_board(const Eigen::Isometry3d& base_from_flange) const {
  Eigen::Isometry3d pose = (base_from_flange * flange_from_camera).inverse() * base_from_board;
  pose.translation() /= board_scale;
  return pose;
}

Eigen::Matrix3d nearest_symmetric_turn(const Eigen::Matrix3d& rotation, BoardSymmetry symmetry) {
  const double step_rad = 2 * std::numbers::pi / static_cast<int>(symmetry);
  const double angle_rad =
      std::atan2(rotation(1, 0) - rotation(0, 1), rotation(0, 0) + rotation(1, 1));
  return Eigen::AngleAxisd(step_rad * std::round(angle_rad / step_rad), Eigen::Vector3d::UnitZ())
      .toRotationMatrix();
}

double station_error(const HandEye& hand_eye, const Station& station, BoardSymmetry symmetry) {
  const Eigen::Isometry3d gap =
      hand_eye.camera_from_board(station.base_from_flange).inverse() * station.camera_from_board;
  const Eigen::Matrix3d turn = nearest_symmetric_turn(gap.linear(), symmetry);
  return std::hypot(Eigen::AngleAxisd(turn.transpose() * gap.linear()).angle(),
                    gap.translation().norm() / station.camera_from_board.translation().norm());
}

TurnSpread turn_spread_of(const std::vector<Eigen::Isometry3d>& flanges) {
  if (flanges.empty()) return {};
  Eigen::Matrix3d mean = Eigen::Matrix3d::Zero();
  for (const Eigen::Isometry3d& flange : flanges)
    mean += flange.linear() / static_cast<double>(flanges.size());
  // The mean of a unit vector that swings has the squared length 1 - mean(sin² of the swing).
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> lengths;
  lengths.computeDirect(mean.transpose() * mean, Eigen::EigenvaluesOnly);
  const auto swing_deg = [&](int i) {
    return deg_per_rad * std::asin(std::sqrt(std::clamp(1 - lengths.eigenvalues()[i], 0.0, 1.0)));
  };
  return {swing_deg(2), swing_deg(0)};
}

Mounting mounting_at(const Eigen::Isometry3d& flange_from_camera) {
  const Eigen::Matrix3d body =
      flange_from_camera.linear() * robot_from_optical({}).linear().transpose();
  // At a pitch of ±90°, yaw and roll turn about the same axis and the yaw is arbitrary. The roll is
  // taken from what the yaw leaves, so the three angles still give the rotation exactly.
  constexpr double least_horizontal_part = 1e-9;
  const double yaw_rad =
      body.col(0).head<2>().norm() < least_horizontal_part ? 0 : std::atan2(body(1, 0), body(0, 0));
  const Eigen::Matrix3d rest = Eigen::AngleAxisd(-yaw_rad, Eigen::Vector3d::UnitZ()) * body;
  // Adding 0.0 turns -0.0 into 0.0.
  const auto degrees = [](double rad) { return std::round(deg_per_rad * rad * 1e4) / 1e4 + 0.0; };
  const auto metres = [&](int axis) {
    return std::round(flange_from_camera.translation()[axis] * 1e6) / 1e6 + 0.0;
  };
  return {.x_m = metres(0),
          .y_m = metres(1),
          .height_m = metres(2),
          .roll_deg = degrees(std::atan2(-rest(1, 2), rest(1, 1))),
          .pitch_deg = degrees(std::atan2(-rest(2, 0), rest(0, 0))),
          .yaw_deg = degrees(yaw_rad)};
}

}  // namespace rangeline::calib
