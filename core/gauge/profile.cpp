#include "core/gauge/profile.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/gauge/line_fit.hpp"
#include "core/gauge/readings.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// Takes the optical frame to (across, level).
struct Section {
  Section(const Rig& rig, bool rows) {
    const Vector3d normal = sheet_of(rig).normalized();
    up = (normal.z() * normal - Vector3d::UnitZ()).normalized();
    if (basis_of(rig) == Basis::bed) {
      up = robot_from_optical(*rig.mounting).linear().row(2);
      lens_level_m = rig.mounting->height_m;
    }
    across = normal.cross(up).normalized();
    if (across[rows ? 1 : 0] < 0) across = -across;
  }
  Vector2d operator()(const Vector3d& at) const {
    return {across.dot(at), lens_level_m + up.dot(at)};
  }

  Vector3d across;
  Vector3d up;
  double lens_level_m = 0;
};

/// Changes of sheet_of() by one sigma each.
std::vector<Vector3d> sheet_errors(const Rig& rig) {
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
  if (rig.laser_plane) {
    covariance = Eigen::Matrix3d(rig.laser_plane->covariance.data());
  } else {
    const AngularModel::Fit& fit = rig.angular->fits.front();
    Eigen::Matrix<double, 3, 2> slopes;
    slopes << sheet_of(rig).head<2>() / fit.rad_per_px, Vector2d::Zero(), 0,
        1 / rig.angular->baseline_m;
    covariance = slopes * Eigen::Matrix2d(fit.covariance.data()) * slopes.transpose();
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes(covariance);
  std::vector<Vector3d> errors;
  for (int i = 0; i < 3; ++i) {
    if (axes.eigenvalues()[i] > 0)
      errors.emplace_back(axes.eigenvectors().col(i) * std::sqrt(axes.eigenvalues()[i]));
  }
  return errors;
}

void put_into_metres(Profile& profile, const Scan& scan, const Rig& rig, bool rows) {
  const Section flatten(rig, rows);
  const Eigen::Isometry3d to_optical = optical_from_scan(rig);
  const Vector3d sheet = sheet_of(rig);
  const double focal_px = effective_lens(rig, {}).value().fx_px;
  const std::vector<Vector3d> errors = sheet_errors(rig);
  profile.variants.assign(errors.size(), {});
  for (ProfilePoint& point : profile.points) {
    const Vector3d at = to_optical * position_of(scan.points[point.line]);
    const Vector3d moved = at + Vector3d::Unit(rows ? 0 : 1) * at.z() / focal_px;
    point.at = flatten(at);
    const Vector2d shift = flatten(moved * sheet.dot(at) / sheet.dot(moved)) - point.at;
    point.per_px = std::abs(shift.y());
    point.lean = shift.x() / shift.y();
    for (std::size_t i = 0; i < errors.size(); ++i)
      profile.variants[i].emplace_back(point).at = flatten(at / (1 + errors[i].dot(at)));
  }
  if (const double error = width_error_of(rig); error > 0) {
    for (ProfilePoint& point : profile.variants.emplace_back(profile.points))
      point.at.x() *= 1 + error;
  }
}

}  // namespace

Basis basis_of(const Rig& rig) {
  if (!rig.calibrated()) return Basis::pixels;
  if (!rig.mounting || rig.mounting->height_m <= 0) return Basis::light;
  // A sheet that only grazes the ground shows the plan of a room, and not the heights of parts.
  const Vector3d normal = sheet_of(rig).normalized();
  const Vector3d ahead = (Vector3d::UnitZ() - normal.z() * normal).normalized();
  constexpr double least_descent = 0.09;
  return robot_from_optical(*rig.mounting).linear().row(2).dot(ahead) < -least_descent
             ? Basis::bed
             : Basis::light;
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
  std::ranges::stable_sort(profile.points, {}, &ProfilePoint::pixel);
  if (profile.points.size() > 1) {
    const ProfilePoint& first = profile.points.front();
    const ProfilePoint& last = profile.points.back();
    profile.line_pitch_px =
        std::max((last.pixel - first.pixel) / std::abs(last.line - first.line), 1e-3);
  }
  constexpr double grain_px = 4;
  profile.correlated_lines =
      std::max((grain_px + rig.settings.smoothing_lines) / profile.line_pitch_px, 1.0);
  if (rig.calibrated()) put_into_metres(profile, scan, rig, rows);
  if (const auto& zero = rig.measuring.zero) {
    const auto subtract = [&](std::vector<ProfilePoint>& points) {
      // A turn, since a shear would bend arcs and angles.
      const Eigen::Rotation2Dd turn(-std::atan(zero->slope));
      for (ProfilePoint& point : points) point.at = turn * (point.at - Vector2d(0, zero->level));
    };
    subtract(profile.points);
    std::ranges::for_each(profile.variants, subtract);
  }
  return profile;
}

std::optional<Zero> zero_at(const Scan& scan, Rig rig) {
  rig.measuring.zero.reset();
  const Profile profile = profile_of(scan, rig);
  if (profile.points.empty()) return std::nullopt;
  std::vector<Vector2d> places;
  for (const ProfilePoint& point : profile.points) places.push_back(point.at);
  const ProfilePoint& middle = profile.points[profile.points.size() / 2];
  Zero zero{middle.at.y()};
  if (const auto line = robust_line(places, middle.per_px); line && line->direction.x() > 0.5)
    zero = {line->y_at(0), line->direction.y() / line->direction.x()};
  const bool rows = scans_rows(scan);
  for (const Point& point : scan.points) {
    const double value = value_of(point, rig.calibrated(), rows);
    zero.by_line.push_back(std::isnan(value) ? 0.0F
                                             : static_cast<float>(std::round(value * 1e6) / 1e6));
  }
  return zero;
}

}  // namespace rangeline
