#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

/// Simple statistics. Each function returns 0 for an empty list.
namespace rangeline {

/// For an even number of values, this returns the greater of the two middle values.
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

/// Estimates the standard deviation of residuals around 0 from their median absolute deviation
/// (MAD), which outliers hardly affect.
inline double robust_sigma(std::vector<double> residuals) {
  constexpr double sigma_per_mad = 1.4826;  // For a normal distribution.
  for (double& residual : residuals) residual = std::abs(residual);
  return sigma_per_mad * median(residuals);
}

}  // namespace rangeline
