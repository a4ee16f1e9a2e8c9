#include "core/gauge/profile.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/gauge/line_fit.hpp"
#include "core/gauge/scan_queries.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// Projects points from the camera's optical frame to the profile's (across, level). `rows` says
/// that the scan lines are rows, so that the stripe is upright.
struct ProfileProjection {
  ProfileProjection(const Rig& rig, bool rows) {
    const Vector3d normal = sheet_of(rig).normalized();
    up = (normal.z() * normal - Vector3d::UnitZ()).normalized();
    if (level_reference_of(rig) == LevelReference::bed) {
      up = robot_from_optical(*rig.mounting).linear().row(2);
      lens_level_m = rig.mounting->height_m;
    }
    across = normal.cross(up).normalized();
    if (across[rows ? 1 : 0] < 0) across = -across;
  }
  Vector2d operator()(const Vector3d& at) const {
    return {across.dot(at), lens_level_m + up.dot(at)};
  }

  Vector3d across;  ///< The profile's x axis, in the optical frame.
  Vector3d up;      ///< The profile's y axis, in the optical frame.
  double lens_level_m = 0;
};

/// Returns the independent errors of the laser plane's vector (normal / distance): the principal
/// axes of its covariance, each one sigma long. An angular model's covariance is first propagated
/// to that vector.
std::vector<Vector3d> laser_plane_errors(const Rig& rig) {
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
  if (rig.laser_plane) {
    covariance = Eigen::Matrix3d(rig.laser_plane->covariance.data());
  } else {
    const AngularModel::Fit& fit = rig.angular->fits.front();
    Eigen::Matrix<double, 3, 2> jacobian;
    jacobian << sheet_of(rig).head<2>() / fit.rad_per_px, Vector2d::Zero(), 0,
        1 / rig.angular->baseline_m;
    covariance = jacobian * Eigen::Matrix2d(fit.covariance.data()) * jacobian.transpose();
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes(covariance);
  std::vector<Vector3d> errors;
  for (int i = 0; i < 3; ++i) {
    if (axes.eigenvalues()[i] > 0)
      errors.emplace_back(axes.eigenvectors().col(i) * std::sqrt(axes.eigenvalues()[i]));
  }
  return errors;
}

/// Replaces the profile's pixel coordinates with metres, and fills in its perturbed copies.
void convert_to_metres(Profile& profile, const Scan& scan, const Rig& rig, bool rows) {
  const ProfileProjection to_profile(rig, rows);
  const Eigen::Isometry3d to_optical = optical_from_scan(rig);
  const Vector3d sheet = sheet_of(rig);
  const double focal_px = effective_lens(rig, {}).value().fx_px;
  const std::vector<Vector3d> errors = laser_plane_errors(rig);
  profile.perturbed_points.assign(errors.size(), {});
  for (SectionPoint& point : profile.points) {
    const Vector3d at = to_optical * position_of(scan.points[point.line]);
    // Move the point by one pixel along its scan line, and then along its ray back onto the laser
    // plane. That gives the scale and the slant of the view at this point.
    const Vector3d moved = at + Vector3d::Unit(rows ? 0 : 1) * at.z() / focal_px;
    point.at = to_profile(at);
    const Vector2d shift = to_profile(moved * sheet.dot(at) / sheet.dot(moved)) - point.at;
    point.level_per_px = std::abs(shift.y());
    point.across_per_level = shift.x() / shift.y();
    for (std::size_t i = 0; i < errors.size(); ++i)
      profile.perturbed_points[i].emplace_back(point).at = to_profile(at / (1 + errors[i].dot(at)));
  }
  if (const double error = width_error_of(rig); error > 0) {
    for (SectionPoint& point : profile.perturbed_points.emplace_back(profile.points))
      point.at.x() *= 1 + error;
  }
}

}  // namespace

LevelReference level_reference_of(const Rig& rig) {
  if (!rig.calibrated()) return LevelReference::pixels;
  if (!rig.mounting || rig.mounting->height_m <= 0) return LevelReference::light;
  // A laser plane that descends by less than about 5° shows the plan of a room rather than the
  // heights of parts.
  const Vector3d normal = sheet_of(rig).normalized();
  const Vector3d ahead = (Vector3d::UnitZ() - normal.z() * normal).normalized();
  constexpr double min_descent_sine = 0.09;
  return robot_from_optical(*rig.mounting).linear().row(2).dot(ahead) < -min_descent_sine
             ? LevelReference::bed
             : LevelReference::light;
}

double width_error_of(const Rig& rig) {
  return rig.laser_plane            ? rig.laser_plane->width_error
         : rig.angular && !rig.lens ? rig.angular->focal_error
                                    : 0;
}

Profile profile_of(const Scan& scan, const Rig& rig) {
  const bool rows = scans_rows(scan);
  Profile profile;
  for (int line = 0; line < std::ssize(scan.points); ++line) {
    const Point& point = scan.points[line];
    if (point.status == Status::too_near || std::isnan(rig.calibrated() ? point.z_m : point.u_px))
      continue;
    const Vector2d at = rows ? Vector2d(point.v_px, point.u_px) : Vector2d(point.u_px, -point.v_px);
    profile.points.push_back(
        {line, at.x(), at, 1, 0, point.sigma_px, point.width_px, point.intensity});
  }
  std::ranges::stable_sort(profile.points, {}, &SectionPoint::pixel);
  if (profile.points.size() > 1) {
    const SectionPoint& first = profile.points.front();
    const SectionPoint& last = profile.points.back();
    profile.line_pitch_px =
        std::max((last.pixel - first.pixel) / std::abs(last.line - first.line), 1e-3);
  }
  // Errors are taken to be correlated over a few pixels along the stripe, and further by smoothing.
  constexpr double correlation_length_px = 4;
  profile.correlated_lines =
      std::max((correlation_length_px + rig.settings.smoothing_lines) / profile.line_pitch_px, 1.0);
  if (rig.calibrated()) convert_to_metres(profile, scan, rig, rows);
  if (const auto& zero = rig.measuring.zero) {
    const auto subtract = [&](std::vector<SectionPoint>& points) {
      // The zero's slope is removed by a rotation, since a shear would distort arcs and angles.
      const Eigen::Rotation2Dd rotation(-std::atan(zero->slope));
      for (SectionPoint& point : points)
        point.at = rotation * (point.at - Vector2d(0, zero->level));
    };
    subtract(profile.points);
    std::ranges::for_each(profile.perturbed_points, subtract);
  }
  return profile;
}

std::optional<Zero> zero_at(const Scan& scan, Rig rig) {
  rig.measuring.zero.reset();
  const Profile profile = profile_of(scan, rig);
  if (profile.points.empty()) return std::nullopt;
  std::vector<Vector2d> positions;
  for (const SectionPoint& point : profile.points) positions.push_back(point.at);
  const SectionPoint& middle = profile.points[profile.points.size() / 2];
  Zero zero{middle.at.y()};
  // Use the dominant straight part, with a tolerance of one pixel, unless it is steeper than 60°.
  // Without such a part, the zero is the level of the middle point.
  constexpr double min_slope_cosine = 0.5;
  if (const auto line = robust_line(positions, middle.level_per_px);
      line && line->direction.x() > min_slope_cosine)
    zero = {line->y_at(0), line->direction.y() / line->direction.x()};
  const bool rows = scans_rows(scan);
  for (const Point& point : scan.points) {
    const double value = value_of(point, rig.calibrated(), rows);
    // Six decimals keep the rig file short. A value of 0 marks a line that saw nothing.
    zero.by_line.push_back(std::isnan(value) ? 0.0F
                                             : static_cast<float>(std::round(value * 1e6) / 1e6));
  }
  return zero;
}

}  // namespace rangeline
