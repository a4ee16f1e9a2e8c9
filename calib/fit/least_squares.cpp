#include "calib/fit/least_squares.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace rangeline::calib {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double cauchy_scale_squared = 3.0 * 3.0;

double cost_at(const std::vector<Term>& terms, const VectorXd& values) {
  double cost = 0;
  for (const Term& term : terms) {
    for (const double r : term.residuals(values)) {
      cost += term.robust ? cauchy_scale_squared * std::log1p(r * r / cauchy_scale_squared) : r * r;
    }
  }
  return cost;
}

struct NormalEquations {
  MatrixXd information;
  VectorXd gradient;
};

NormalEquations linearise(const std::vector<Term>& terms, const VectorXd& values) {
  NormalEquations normal{MatrixXd::Zero(values.size(), values.size()),
                         VectorXd::Zero(values.size())};
  VectorXd nudged = values;
  for (const Term& term : terms) {
    const auto residuals_at = [&](const VectorXd& at) -> VectorXd {
      const std::vector<double> residuals = term.residuals(at);
      return VectorXd::Map(residuals.data(), std::ssize(residuals));
    };
    const VectorXd here = residuals_at(values);
    VectorXd weights = VectorXd::Ones(here.size());
    if (term.robust) weights = (1 + here.array().square() / cauchy_scale_squared).inverse();

    std::vector<VectorXd> slopes;
    for (const int unknown : term.unknowns) {
      const double nudge = 1e-6 * (1 + std::abs(values[unknown]));
      nudged[unknown] += nudge;
      slopes.emplace_back((residuals_at(nudged) - here) / nudge);
      nudged[unknown] = values[unknown];
    }
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      const VectorXd weighted = slopes[i].cwiseProduct(weights);
      normal.gradient[term.unknowns[i]] += weighted.dot(here);
      for (std::size_t j = 0; j < slopes.size(); ++j) {
        normal.information(term.unknowns[i], term.unknowns[j]) += weighted.dot(slopes[j]);
      }
    }
  }
  return normal;
}

/// LDLT treats a zero pivot as an unknown that stays put, which is what a fixed one needs.
MatrixXd solve_symmetric(const MatrixXd& matrix, const MatrixXd& right_side) {
  return matrix.ldlt().solve(right_side);
}

}  // namespace

Solution minimise(const std::vector<Term>& terms, const VectorXd& start) {
  constexpr int most_steps = 100;
  // The cost counts in variances, so a gain this small moves nothing by a noticeable share of one.
  constexpr double least_gain = 1e-3;
  VectorXd values = start;
  double cost = cost_at(terms, values);
  NormalEquations normal = linearise(terms, values);
  double damping = 1e-7;
  for (int step = 0; step < most_steps && damping < 1e6; ++step) {
    MatrixXd damped = normal.information;
    damped.diagonal() *= 1 + damping;
    const VectorXd trial = values - solve_symmetric(damped, normal.gradient);
    const double gain = cost - cost_at(terms, trial);
    if (!(gain >= 0)) {
      damping *= 10;
      continue;
    }
    values = trial;
    cost -= gain;
    damping /= 10;
    if (gain < least_gain) break;
    normal = linearise(terms, values);
  }
  const MatrixXd identity = MatrixXd::Identity(values.size(), values.size());
  return {values, solve_symmetric(normal.information, identity)};
}

MatrixXd principal_errors(const MatrixXd& covariance) {
  const Eigen::LDLT<MatrixXd> factors(covariance);
  const MatrixXd lower = factors.matrixL();
  const MatrixXd scaled = lower * factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal();
  return factors.transpositionsP().transpose() * scaled;
}

MatrixXd equivalent_covariance(const MatrixXd& slopes, const MatrixXd& errors) {
  const MatrixXd across = slopes.transpose();
  const MatrixXd changes = solve_symmetric(across.lazyProduct(slopes), across.lazyProduct(errors));
  MatrixXd covariance = changes.lazyProduct(changes.transpose());
  const double leftover = (slopes.lazyProduct(changes) - errors).squaredNorm();
  covariance.bottomRightCorner(1, 1).array() += leftover / static_cast<double>(slopes.rows());
  return covariance;
}

}  // namespace rangeline::calib
