#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

namespace rangeline::calib {

/// A group of residuals, each divided by its standard deviation, and the indices of the unknowns
/// that they depend on. An unknown that no block lists keeps its value.
struct ResidualBlock {
  std::vector<int> unknowns;
  std::function<std::vector<double>(const Eigen::VectorXd& values)> residuals;
  bool robust = false;  ///< Whether Cauchy's loss limits the influence of outliers.
};

struct Solution {
  Eigen::VectorXd values;
  Eigen::MatrixXd covariance;  ///< Zero for the unknowns that kept their value.
};

/// Minimises the sum of the squared residuals by Levenberg-Marquardt, with a Jacobian from forward
/// differences.
Solution minimise(const std::vector<ResidualBlock>& blocks, const Eigen::VectorXd& start);

/// Returns a square root S of the covariance, with S Sᵀ = covariance. Its columns are independent
/// errors of one standard deviation.
Eigen::MatrixXd principal_errors(const Eigen::MatrixXd& covariance);

/// Expresses errors as a covariance of a linear model's coefficients. Each column of `errors` is
/// the effect of one independent error on some probe values, and `slopes` is the Jacobian of those
/// values by the coefficients. Any part of the errors that the model cannot reproduce is added to
/// the variance of the last coefficient, which must be the constant term.
Eigen::MatrixXd equivalent_covariance(const Eigen::MatrixXd& slopes, const Eigen::MatrixXd& errors);

}  // namespace rangeline::calib
