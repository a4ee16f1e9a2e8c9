#pragma once

#include <algorithm>
#include <cmath>

#include "rangeline/scan.hpp"

namespace rangeline {

/// The mean, standard deviation and extremes of a series of values, kept in constant memory by
/// Welford's algorithm.
struct RunningStatistics {
  std::int64_t count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of the squared differences from the mean.
  Interval extremes{HUGE_VAL, -HUGE_VAL};

  void add(double value) {
    const double difference = value - mean;
    mean += difference / static_cast<double>(++count);
    squares += difference * (value - mean);
    extremes = {std::min(extremes.min, value), std::max(extremes.max, value)};
  }
  /// Returns the sample standard deviation, or NaN for fewer than two values.
  [[nodiscard]] double deviation() const {
    return count > 1 ? std::sqrt(squares / static_cast<double>(count - 1)) : Point::unknown;
  }
};

}  // namespace rangeline
