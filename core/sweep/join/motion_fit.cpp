#include "core/sweep/join/motion_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/base/angles.hpp"
#include "core/base/averages.hpp"

namespace rangeline::joining {
namespace {

/// A scanner's errors are mostly systematic, and do not average out over thousands of points. So
/// the matches and the table's points count as only this many independent measurements.
constexpr double independent_matches = 50;
constexpr double independent_table_points = 10;
/// An unknown is settled if the data reduce its standard deviation to this share of the prior's.
constexpr double max_settled_sigma = 0.3;
/// The weight of a prior that holds an unknown in place.
constexpr double holding_weight = 1e12;

/// The normal equations, with each unknown in units of its prior's standard deviation.
struct Equations {
  Eigen::MatrixXd information;
  Eigen::VectorXd gradient;
};

Eigen::VectorXd prior_sigmas(const TableMotion& calibrated) {
  constexpr double shift_per_distance = 0.01;
  constexpr double tilt_rad = 1 * rad_per_deg;
  constexpr double step_share = 0.03;
  constexpr double start_rad = 20 * rad_per_deg;
  const double shift_m = shift_per_distance * calibrated.origin_m.norm();
  Eigen::VectorXd sigmas =
      Eigen::VectorXd::Constant(first_start + std::ssize(calibrated.start_rad), start_rad);
  sigmas.head(first_start) << shift_m, shift_m, shift_m, tilt_rad, tilt_rad,
      step_share * std::abs(calibrated.scale);
  return sigmas;
}

TableMotion changed_by(TableMotion motion, const Eigen::VectorXd& change) {
  const Eigen::Matrix3d to_optical = motion.table_from_optical().linear().transpose();
  motion.origin_m += to_optical * change.head<3>();
  motion.up = (to_optical * Eigen::Vector3d(change[tilt_y], -change[tilt_x], 1)).normalized();
  motion.scale += change[step_scale];
  for (Eigen::Index run = 1; run < std::ssize(motion.start_rad); ++run)
    motion.start_rad[run] += change[first_start + run];
  return motion;
}

/// Returns the change that leads from `prior` to `motion`.
Eigen::VectorXd change_from(const TableMotion& prior, const TableMotion& motion) {
  const Eigen::Isometry3d to_table = prior.table_from_optical();
  const Eigen::Vector3d up = to_table.linear() * motion.up;
  Eigen::VectorXd change(first_start + std::ssize(motion.start_rad));
  change.head(first_start) << to_table * motion.origin_m, -up.y() / up.z(), up.x() / up.z(),
      motion.scale - prior.scale;
  for (Eigen::Index run = 0; run < std::ssize(motion.start_rad); ++run)
    change[first_start + run] = motion.start_rad[run] - prior.start_rad[run];
  return change;
}

/// Sets a row to the derivatives of a match's distance along `normal`. Both passes' movements are
/// taken at one place, so that moving or shrinking both alike has no effect.
void set_derivatives(Eigen::MatrixXd& jacobian, Eigen::Index row, const Match& match,
                     const TableMotion& motion, const Eigen::Vector3d& at,
                     const Eigen::Vector3d& normal) {
  const double by_angle = -at.cross(normal).z();
  for (const std::size_t side : {0, 1}) {
    const double sign = side == 0 ? 1 : -1;
    const double turn_rad = match.samples[side].turn_rad;
    const double angle = motion.angle_rad(match.runs[side], turn_rad);
    jacobian.block<1, 3>(row, shift_x) -= sign * turned(normal, angle);
    jacobian.block<1, 2>(row, tilt_x) -= sign * turned(at.cross(normal), angle).head<2>();
    jacobian(row, step_scale) += sign * by_angle * turn_rad;
    if (match.runs[side] > 0)
      jacobian(row, first_start + static_cast<Eigen::Index>(match.runs[side])) += sign * by_angle;
  }
}

/// Noise in the normals makes even a cylinder seem to resist turning. The two passes' noise is
/// independent, so it cancels in `shared`, the product of the Jacobians from either pass's normals.
/// This keeps only the directions in which that product confirms the information.
Equations without_false_information(const Equations& equations, const Eigen::MatrixXd& shared) {
  constexpr double min_confirmed_share = 0.4;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes((shared + shared.transpose()) / 2);
  Eigen::MatrixXd keep = Eigen::MatrixXd::Zero(shared.rows(), shared.cols());
  for (Eigen::Index i = 0; i < shared.rows(); ++i) {
    const Eigen::VectorXd direction = axes.eigenvectors().col(i);
    if (axes.eigenvalues()[i] >
        min_confirmed_share * direction.dot(equations.information * direction))
      keep += direction * direction.transpose();
  }
  return {keep * equations.information * keep, keep * equations.gradient};
}

Equations match_equations(std::vector<Match> matches, const TableMotion& motion,
                          const Eigen::VectorXd& sigmas, double capture_m, double min_sigma_m) {
  constexpr float same_face_cos = 0.7F;
  constexpr std::size_t min_matches = 30;
  constexpr double cauchy_width = 2.5;
  std::erase_if(matches, [](const Match& match) {
    return match.samples[0].normal.dot(match.samples[1].normal) < same_face_cos;
  });
  const Eigen::Index size = sigmas.size();
  if (matches.size() < min_matches)
    return {Eigen::MatrixXd::Zero(size, size), Eigen::VectorXd::Zero(size)};

  const Eigen::Index rows = std::ssize(matches);
  Eigen::MatrixXd by_mean = Eigen::MatrixXd::Zero(rows, size);
  std::array<Eigen::MatrixXd, 2> by_pass{by_mean, by_mean};
  std::vector<double> distances_m, point_sigmas_m, variances_m2(matches.size());
  for (Eigen::Index row = 0; row < rows; ++row) {
    const Match& match = matches[row];
    const auto& [a, b] = match.samples;
    // With the mean of the two normals, the distance is 0 for any two points of a sphere.
    const Eigen::Vector3d normal = (a.normal + b.normal).normalized().cast<double>();
    distances_m.push_back(normal.dot((a.position_m - b.position_m).cast<double>()));
    set_derivatives(by_mean, row, match, motion, (a.position_m + b.position_m).cast<double>() / 2,
                    normal);
    for (const std::size_t side : {0, 1}) {
      const Sample& sample = match.samples[side];
      set_derivatives(by_pass[side], row, match, motion, sample.position_m.cast<double>(),
                      sample.normal.cast<double>());
      point_sigmas_m.push_back(sample.sigma_m);
      variances_m2[row] += std::pow(sample.sigma_m, 2) + std::pow(sample.roughness_m, 2);
    }
  }

  const double sigma_m = std::max(robust_sigma(distances_m), min_sigma_m);
  const double width_m = std::max(cauchy_width * sigma_m, capture_m);
  Eigen::VectorXd weights(rows);
  for (Eigen::Index row = 0; row < rows; ++row) {
    weights[row] = 1 / ((variances_m2[row] + width_m * width_m) *
                        (1 + std::pow(distances_m[row] / width_m, 2)));
  }
  // Two passes can share a bias, so their agreement proves no more than the points' sigmas allow.
  const double error_m = std::max(sigma_m, median(point_sigmas_m));
  weights *= independent_matches / (weights.sum() * error_m * error_m);
  by_mean *= sigmas.asDiagonal();
  for (Eigen::MatrixXd& jacobian : by_pass) jacobian *= sigmas.asDiagonal();
  const Eigen::MatrixXd weighted = by_mean.transpose() * weights.asDiagonal();
  const Eigen::MatrixXd weighted_pass = by_pass[0].transpose() * weights.asDiagonal();
  return without_false_information(
      {weighted * by_mean, weighted * Eigen::VectorXd::Map(distances_m.data(), rows)},
      weighted_pass * by_pass[1]);
}

void add_table(Equations& equations, const TablePoints& table, const TableMotion& motion,
               const Eigen::VectorXd& sigmas) {
  const Eigen::Isometry3d to_table = motion.table_from_optical();
  for (const Eigen::Vector3d& point : table.points_m) {
    const double weight = independent_table_points /
                          (static_cast<double>(table.points_m.size()) * std::pow(table.sigma_m, 2));
    const Eigen::Vector3d at = to_table * point;
    Eigen::VectorXd derivatives = Eigen::VectorXd::Zero(sigmas.size());
    derivatives.segment<3>(shift_z) << -1, -at.y(), at.x();
    derivatives.array() *= sigmas.array();
    equations.information += weight * derivatives * derivatives.transpose();
    equations.gradient += weight * at.z() * derivatives;
  }
}

/// The most probable change from the prior's values, and its standard deviations.
struct Posterior {
  Eigen::VectorXd change;
  Eigen::VectorXd sigmas;
};

/// `present` is the change at which the equations were set up.
Posterior solve(const Equations& equations, const Eigen::VectorXd& present,
                const std::vector<Eigen::Index>& held) {
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(present.size(), present.size());
  Eigen::MatrixXd information = equations.information + identity;
  for (const Eigen::Index unknown : held) information(unknown, unknown) += holding_weight;
  const Eigen::MatrixXd covariance = information.llt().solve(identity);
  Eigen::VectorXd change = covariance * (equations.information * present - equations.gradient);
  for (const Eigen::Index unknown : held) change[unknown] = 0;
  return {change, covariance.diagonal().cwiseSqrt()};
}

/// Holds one unknown after another until all the rest are settled and significant. The unsettled
/// ones go first: a bias in the points moves them far, and can make that look significant.
std::vector<Eigen::Index> insignificant_unknowns(const Equations& equations,
                                                 const Eigen::VectorXd& present) {
  constexpr double significant_sigmas = 2;
  // The stripe's width biases both lasers' points alike on curved and slanted faces, which looks
  // like an error in the axis's distance. This allows for that, as a share of the prior's sigma.
  constexpr double distance_bias = 0.05;
  std::vector<Eigen::Index> free{shift_x, shift_y, tilt_x, tilt_y, step_scale};
  std::vector<Eigen::Index> held;
  while (!free.empty()) {
    const Posterior posterior = solve(equations, present, held);
    const auto significance = [&](Eigen::Index unknown) {
      const double bias = unknown == shift_y ? distance_bias : 0;
      return std::abs(posterior.change[unknown]) / std::hypot(posterior.sigmas[unknown], bias);
    };
    auto weakest = std::ranges::max_element(
        free, {}, [&](Eigen::Index unknown) { return posterior.sigmas[unknown]; });
    if (posterior.sigmas[*weakest] <= max_settled_sigma) {
      weakest = std::ranges::min_element(free, {}, significance);
      if (significance(*weakest) >= significant_sigmas) break;
    }
    held.push_back(*weakest);
    free.erase(weakest);
  }
  return held;
}

}  // namespace

MotionFit fit_motion(const Overlap& overlap, const TablePoints& table,
                     const TableMotion& calibrated, const TableMotion& start,
                     const FitOptions& options, const SweepStage& stage) {
  constexpr double capture_decay = 0.6;
  constexpr double min_sigma_per_voxel = 0.04;
  constexpr double converged_change = 1e-3;  // Of the prior's standard deviation.
  const double min_sigma_m = min_sigma_per_voxel * overlap.surfaces->voxel_m;
  const Eigen::VectorXd sigmas = prior_sigmas(calibrated);
  TableMotion prior = calibrated;
  prior.start_rad = start.start_rad;

  MotionFit fit{.motion = start};
  Equations equations;
  Eigen::VectorXd present;
  Posterior posterior;
  double capture_m = options.capture_m;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    equations =
        match_equations(overlap.matches(fit.motion), fit.motion, sigmas, capture_m, min_sigma_m);
    add_table(equations, table, fit.motion, sigmas);
    present = change_from(prior, fit.motion).cwiseQuotient(sigmas);
    posterior = solve(equations, present, options.held);
    fit.motion = changed_by(prior, posterior.change.cwiseProduct(sigmas));
    stage.report((iteration + 1.0) / options.iterations);
    if ((posterior.change - present).norm() < converged_change &&
        capture_m < overlap.surfaces->voxel_m)
      break;
    capture_m *= capture_decay;
  }
  for (Eigen::Index unknown = 0; unknown < sigmas.size(); ++unknown)
    if (posterior.sigmas[unknown] > max_settled_sigma) fit.unsettled.push_back(unknown);
  fit.insignificant = insignificant_unknowns(equations, present);
  return fit;
}

}  // namespace rangeline::joining
