#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

/// Each of these gives 0 for no values.
namespace rangeline {

inline double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

inline double mean(const std::vector<double>& values) {
  if (values.empty()) return 0;
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

inline double rms(std::vector<double> values) {
  for (double& value : values) value *= value;
  return std::sqrt(mean(values));
}

/// The standard deviation of residuals around 0, whatever their outliers.
inline double robust_sigma(std::vector<double> residuals) {
  for (double& residual : residuals) residual = std::abs(residual);
  return 1.4826 * median(residuals);
}

}  // namespace rangeline
