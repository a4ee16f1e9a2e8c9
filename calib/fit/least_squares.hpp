#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

namespace rangeline::calib {

/// Some residuals, each divided by its standard deviation, and the unknowns that may be changed to
/// reduce them. An unknown that no term lists keeps its value.
struct Term {
  std::vector<int> unknowns;
  std::function<std::vector<double>(const Eigen::VectorXd& values)> residuals;
  bool robust = false;  ///< Residuals beyond a few standard deviations lose their pull.
};

struct Solution {
  Eigen::VectorXd values;
  Eigen::MatrixXd covariance;  ///< Zero for the unknowns that kept their value.
};

/// Levenberg-Marquardt, with Cauchy's loss on the robust terms.
Solution minimise(const std::vector<Term>& terms, const Eigen::VectorXd& start);

/// Independent errors of one standard deviation, as columns, that add up to this covariance.
Eigen::MatrixXd principal_errors(const Eigen::MatrixXd& covariance);

/// Restates errors in the terms of a linear model. Each column of `errors` is what one independent
/// error does to some probes, and `slopes` is what the model's coefficients do to them. Gives the
/// coefficients' covariance. What they cannot mimic goes to the last, which must be the constant.
Eigen::MatrixXd equivalent_covariance(const Eigen::MatrixXd& slopes, const Eigen::MatrixXd& errors);

}  // namespace rangeline::calib
