#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/interfaces/frame_source.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// What to tell the user at exit, in a line or two.
std::string summarise(const Statistics& statistics, const SourceInfo& source,
                      const std::string& device_name);

/// Percentiles of any number of durations in constant memory, good to 2%.
class DurationHistogram {
 public:
  void add(double duration_ms);
  /// The duration that this share of all stay within; 0 while there are none.
  [[nodiscard]] double percentile_ms(double share) const;

 private:
  std::array<std::int64_t, 512> counts_{};
  std::int64_t total_ = 0;
};

/// Gathers Statistics, but for those that the source keeps.
class Tally {
 public:
  explicit Tally(Clock::time_point start = Clock::now()) : start_(start), last_(start) {}
  void add(const Scan& scan, Clock::time_point now = Clock::now());
  [[nodiscard]] Statistics statistics(Clock::time_point now = Clock::now()) const;

 private:
  Clock::time_point start_;
  Clock::time_point last_;
  double interval_s_ = 0;  ///< Between results, smoothed.
  Statistics sums_;
  DurationHistogram ages_;
};

}  // namespace rangeline
