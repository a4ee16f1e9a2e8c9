#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/interfaces/frame_source.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// The summary that the program prints at the end of a run.
std::string summarise(const Statistics& statistics, const SourceInfo& source,
                      const std::string& device_name);

/// Gives percentiles of any number of durations in constant memory, to within 2%.
class DurationHistogram {
 public:
  void add(double duration_ms);
  /// The duration that this share of the added ones does not exceed, or 0 if none was added.
  [[nodiscard]] double percentile_ms(double share) const;

 private:
  std::array<std::int64_t, 512> counts_{};
  std::int64_t total_ = 0;
};

/// Accumulates the Statistics of a run. It leaves Statistics::source empty.
class StatisticsCounter {
 public:
  explicit StatisticsCounter(Clock::time_point start = Clock::now())
      : start_(start), last_(start) {}
  void add(const Scan& scan, Clock::time_point now = Clock::now());
  void add_lack_of_pose() { ++sums_.without_pose; }
  [[nodiscard]] Statistics statistics(Clock::time_point now = Clock::now()) const;

 private:
  Clock::time_point start_;
  Clock::time_point last_;
  double interval_s_ = 0;  ///< A running mean of the time between results.
  Statistics sums_;
  DurationHistogram ages_;
};

}  // namespace rangeline
