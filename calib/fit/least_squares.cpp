#include "calib/fit/least_squares.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace rangeline::calib {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A residual of three standard deviations has half its weight.
constexpr double cauchy_scale_squared = 3.0 * 3.0;

double cost_at(const std::vector<ResidualBlock>& blocks, const VectorXd& values) {
  double cost = 0;
  for (const ResidualBlock& block : blocks) {
    for (const double r : block.residuals(values)) {
      cost +=
          block.robust ? cauchy_scale_squared * std::log1p(r * r / cauchy_scale_squared) : r * r;
    }
  }
  return cost;
}

struct NormalEquations {
  MatrixXd information;
  VectorXd gradient;
};

NormalEquations linearise(const std::vector<ResidualBlock>& blocks, const VectorXd& values) {
  NormalEquations normal{MatrixXd::Zero(values.size(), values.size()),
                         VectorXd::Zero(values.size())};
  VectorXd stepped = values;
  for (const ResidualBlock& block : blocks) {
    const auto residuals_at = [&](const VectorXd& at) -> VectorXd {
      const std::vector<double> residuals = block.residuals(at);
      return VectorXd::Map(residuals.data(), std::ssize(residuals));
    };
    const VectorXd here = residuals_at(values);
    VectorXd weights = VectorXd::Ones(here.size());
    if (block.robust) weights = (1 + here.array().square() / cauchy_scale_squared).inverse();

    std::vector<VectorXd> slopes;
    for (const int unknown : block.unknowns) {
      const double difference_step = 1e-6 * (1 + std::abs(values[unknown]));
      stepped[unknown] += difference_step;
      slopes.emplace_back((residuals_at(stepped) - here) / difference_step);
      stepped[unknown] = values[unknown];
    }
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      const VectorXd weighted = slopes[i].cwiseProduct(weights);
      normal.gradient[block.unknowns[i]] += weighted.dot(here);
      for (std::size_t j = 0; j < slopes.size(); ++j) {
        normal.information(block.unknowns[i], block.unknowns[j]) += weighted.dot(slopes[j]);
      }
    }
  }
  return normal;
}

/// A fixed unknown has a row and a column of zeros. Eigen's LDLT solves for it as 0, so it does not
/// move.
MatrixXd solve_symmetric(const MatrixXd& matrix, const MatrixXd& right_side) {
  return matrix.ldlt().solve(right_side);
}

}  // namespace

Solution minimise(const std::vector<ResidualBlock>& blocks, const VectorXd& start) {
  constexpr int most_steps = 100;
  // The cost is in units of variance, so a step that gains this little moves no unknown by more
  // than a small part of its standard deviation.
  constexpr double least_gain = 1e-3;
  VectorXd values = start;
  double cost = cost_at(blocks, values);
  NormalEquations normal = linearise(blocks, values);
  double damping = 1e-7;
  for (int step = 0; step < most_steps && damping < 1e6; ++step) {
    MatrixXd damped = normal.information;
    damped.diagonal() *= 1 + damping;
    const VectorXd trial = values - solve_symmetric(damped, normal.gradient);
    const double gain = cost - cost_at(blocks, trial);
    if (!(gain >= 0)) {
      damping *= 10;
      continue;
    }
    values = trial;
    cost -= gain;
    damping /= 10;
    if (gain < least_gain) break;
    normal = linearise(blocks, values);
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
