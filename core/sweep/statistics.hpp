#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

/// Shares, quantiles and subsampling, for joining and meshing.
namespace rangeline {

/// Returns the stride at which at most `limit` of `count` items are visited.
inline std::size_t stride_for(std::size_t count, std::size_t limit) { return count / limit + 1; }

inline double share_of(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Returns the value below which this share of the values lies, or 0 if there are none.
inline double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace rangeline
