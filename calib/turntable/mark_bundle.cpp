#include "calib/turntable/mark_bundle.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// A residual of two standard deviations has half its weight.
constexpr double match_cauchy_squared = 2.0 * 2.0;

using Matrix23 = Eigen::Matrix<double, 2, 3>;

/// The rotation from the table's coordinates to the optical frame, by the picture's index.
std::vector<Eigen::Matrix3d> rotations_of(const MarkBundle& bundle) {
  std::vector<Eigen::Matrix3d> rotations(bundle.angles_rad.rbegin()->first + 1);
  for (const auto& [picture, angle] : bundle.angles_rad)
    rotations[picture] = bundle.axis.rotation_at(angle);
  return rotations;
}

double mean_match_loss(const MarkBundle& bundle) {
  const std::vector<Eigen::Matrix3d> rotations = rotations_of(bundle);
  double loss = 0;
  double count = 0;
  for (const MarkTrack& track : bundle.tracks) {
    for (const auto& [picture, match] : track.matches) {
      const Eigen::Vector3d seen = rotations[picture] * track.point + bundle.axis.origin();
      const double squared =
          (match.whitening * (match.position - seen.hnormalized())).squaredNorm();
      loss += std::log1p(squared / match_cauchy_squared);
      ++count;
    }
  }
  return loss / count;
}

/// A match's residual and its derivative by the point in the optical frame, both with the weight
/// that Cauchy's loss gives it.
struct WeightedResidual {
  Eigen::Vector2d value;
  Matrix23 by_point;

  WeightedResidual(const PatchMatch& match, const Eigen::Vector3d& seen) {
    const Eigen::Vector2d projected = seen.hnormalized();
    value = match.whitening * (match.position - projected);
    const double weight = 1 / std::sqrt(1 + value.squaredNorm() / match_cauchy_squared);
    by_point << 1, 0, -projected.x(), 0, 1, -projected.y();
    by_point = weight / seen.z() * match.whitening * by_point;
    value *= weight;
  }
};

/// The normal equations of one point, and its coupling to the axis and the angles.
struct PointEquations {
  Eigen::Matrix3d covariance;
  Eigen::Vector3d gradient = Eigen::Vector3d::Zero();
  std::vector<std::pair<int, Eigen::Vector3d>> couplings;
};

/// One step of Levenberg-Marquardt. The points are eliminated by the Schur complement, which leaves
/// three unknowns for the axis and one for each angle.
MarkBundle stepped_bundle(MarkBundle bundle, double damping) {
  const std::vector<Eigen::Matrix3d> rotations = rotations_of(bundle);
  std::vector<int> unknown_of(rotations.size());
  int unknowns = 3;
  for (const auto& entry : bundle.angles_rad) unknown_of[entry.first] = unknowns++;
  const Eigen::Matrix3d& axes = bundle.axis.optical_from_table;

  // Only the lower triangle is filled.
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(unknowns, unknowns);
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(unknowns);
  std::vector<PointEquations> points;
  for (const MarkTrack& track : bundle.tracks) {
    PointEquations& point = points.emplace_back();
    Eigen::Matrix3d own = Eigen::Matrix3d::Zero();
    for (int i = 0; i < 3; ++i) point.couplings.emplace_back(i, Eigen::Vector3d::Zero());
    for (const auto& [picture, match] : track.matches) {
      const Eigen::Vector3d from_origin = rotations[picture] * track.point;
      const Eigen::Vector3d seen = from_origin + bundle.axis.origin();
      const WeightedResidual residual(match, seen);
      const Matrix23 by_point = residual.by_point * rotations[picture];
      const Eigen::Vector2d by_angle = residual.by_point * axes.col(2).cross(from_origin);
      Matrix23 by_axis;
      for (int i = 0; i < 3; ++i) {
        by_axis.col(i) = residual.by_point * axes.col(i).cross(seen);
        point.couplings[i].second += by_point.transpose() * by_axis.col(i);
      }
      const int angle = unknown_of[picture];
      own += by_point.transpose() * by_point;
      point.gradient += by_point.transpose() * residual.value;
      point.couplings.emplace_back(angle, by_point.transpose() * by_angle);
      information.topLeftCorner<3, 3>() += by_axis.transpose() * by_axis;
      information.block<1, 3>(angle, 0) += by_angle.transpose() * by_axis;
      information(angle, angle) += by_angle.squaredNorm();
      gradient.head<3>() += by_axis.transpose() * residual.value;
      gradient[angle] += by_angle.dot(residual.value);
    }
    own.diagonal().array() += damping * own.trace() + 1;
    point.covariance = own.inverse();
  }
  // The damping also fixes the angle 0, which nothing else does.
  information.diagonal().array() += damping * information.diagonal().array() + 1;
  for (const PointEquations& point : points) {
    for (auto column = point.couplings.begin(); column != point.couplings.end(); ++column) {
      const Eigen::Vector3d solved = point.covariance * column->second;
      gradient[column->first] -= solved.dot(point.gradient);
      for (auto row = column; row != point.couplings.end(); ++row)
        information(row->first, column->first) -= solved.dot(row->second);
    }
  }

  const Eigen::VectorXd change = information.ldlt().solve(gradient);
  bundle.axis = bundle.axis.rotated(change.head<3>());
  for (auto& [picture, angle] : bundle.angles_rad) angle += change[unknown_of[picture]];
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (const auto& [unknown, coupling] : points[i].couplings)
      points[i].gradient -= coupling * change[unknown];
    bundle.tracks[i].point += points[i].covariance * points[i].gradient;
  }
  return bundle;
}

}  // namespace

std::vector<const MarkTrack*> MarkBundle::tracks_in(std::size_t picture) const {
  std::vector<const MarkTrack*> seen;
  for (const MarkTrack& track : tracks) {
    if (track.matches.contains(picture)) seen.push_back(&track);
  }
  return seen;
}

Eigen::Vector2d MarkBundle::residual(const MarkTrack& track, std::size_t picture) const {
  return track.matches.at(picture).position -
         axis.to_optical(track.point, angles_rad.at(picture)).hnormalized();
}

double MarkBundle::arc_rad(const MarkTrack& track) const {
  const auto [least, most] = std::ranges::minmax_element(
      track.matches, {}, [&](const auto& entry) { return angles_rad.at(entry.first); });
  return angles_rad.at(most->first) - angles_rad.at(least->first);
}

double MarkBundle::span_rad() const {
  const auto [least, most] =
      std::ranges::minmax_element(angles_rad, {}, [](const auto& entry) { return entry.second; });
  return most->second - least->second;
}

void triangulate(const MarkBundle& bundle, MarkTrack& track) {
  // Each match asks that the point lie on its ray, which is linear in the point.
  Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right_side = Eigen::Vector3d::Zero();
  for (const auto& [picture, match] : track.matches) {
    Matrix23 off_ray;
    off_ray << 1, 0, -match.position.x(), 0, 1, -match.position.y();
    off_ray = match.whitening * off_ray;
    const Matrix23 by_point = off_ray * bundle.axis.rotation_at(bundle.angles_rad.at(picture));
    information += by_point.transpose() * by_point;
    right_side -= by_point.transpose() * (off_ray * bundle.axis.origin());
  }
  const Eigen::Vector3d point = information.inverse() * right_side;
  if (point.allFinite()) track.point = point;
}

double adjust_marks(MarkBundle& bundle, int most_steps) {
  constexpr double least_gain_share = 2e-4;
  if (bundle.tracks.empty()) return HUGE_VAL;
  double loss = mean_match_loss(bundle);
  double damping = 1e-8;
  for (int step = 0; step < most_steps; ++step) {
    MarkBundle trial = stepped_bundle(bundle, damping);
    const double gain = loss - mean_match_loss(trial);
    damping = gain >= 0 ? std::max(damping / 10, 1e-9) : damping * 100;
    if (!(gain >= 0)) continue;
    bundle = std::move(trial);
    loss -= gain;
    if (gain < least_gain_share * loss) break;
  }
  return loss;
}

void remove_misfits(MarkBundle& bundle) {
  constexpr double most_match_ratio = 5;
  constexpr double most_track_ratio = 2.5;
  constexpr double least_usual_error = 0.5;
  const auto error_of = [&](const MarkTrack& track, std::size_t picture) {
    return (track.matches.at(picture).whitening * bundle.residual(track, picture)).norm();
  };
  const auto errors_of = [&](const MarkTrack& track) {
    std::vector<double> errors;
    for (const auto& entry : track.matches) errors.push_back(error_of(track, entry.first));
    return errors;
  };
  std::vector<double> all;
  for (const MarkTrack& track : bundle.tracks)
    std::ranges::copy(errors_of(track), std::back_inserter(all));
  const double usual = std::max(median(all), least_usual_error);
  for (MarkTrack& track : bundle.tracks) {
    if (!(median(errors_of(track)) < most_track_ratio * usual)) track.matches.clear();
    std::erase_if(track.matches, [&](const auto& entry) {
      return error_of(track, entry.first) > most_match_ratio * usual;
    });
  }
  std::erase_if(bundle.tracks, [&](const MarkTrack& track) {
    return track.matches.size() < 3 || !bundle.axis.can_carry(bundle.axis.to_optical(
                                           track.point, bundle.angles_rad.at(track.own_picture)));
  });
}

void resolve_depth_reversal(MarkBundle& bundle) {
  constexpr int most_steps = 25;
  if (bundle.tracks.empty()) return;
  std::vector<double> heights;
  for (const MarkTrack& track : bundle.tracks) heights.push_back(track.point.z());
  const Eigen::Vector3d direction = bundle.axis.direction();
  const Eigen::Vector3d sight = (bundle.axis.origin() + median(heights) * direction).normalized();
  MarkBundle reversed = bundle;
  reversed.axis = UnitAxis::through(sight, 2 * direction.dot(sight) * sight - direction);
  for (MarkTrack& track : reversed.tracks) triangulate(reversed, track);
  constexpr double clearly_better = 0.9;
  if (!(adjust_marks(reversed, most_steps) < clearly_better * adjust_marks(bundle, most_steps)))
    return;
  bundle = std::move(reversed);
  for (MarkTrack& track : bundle.tracks) track.patch.set_normal(track.patch.ray());
}

}  // namespace rangeline::calib
