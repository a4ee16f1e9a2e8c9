#include "core/pipeline/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rangeline {
namespace {

/// Each bin is this much wider than the one before, so the histogram spans 0.01 ms to 90 minutes.
constexpr double bin_ratio = 1.04;
constexpr double first_bin_ms = 0.01;

double to_seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace

void DurationHistogram::add(double duration_ms) {
  const double bin = std::log(std::max(duration_ms / first_bin_ms, 1.0)) / std::log(bin_ratio);
  ++counts_.at(std::min(static_cast<std::size_t>(std::lround(bin)), counts_.size() - 1));
  ++total_;
}

double DurationHistogram::percentile_ms(double share) const {
  std::int64_t within = 0;
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    within += counts_.at(bin);
    if (within > 0 && static_cast<double>(within) >= share * static_cast<double>(total_)) {
      return first_bin_ms * std::pow(bin_ratio, bin);
    }
  }
  return 0;
}

void StatisticsCounter::add(const Scan& scan, Clock::time_point now) {
  // The wait for the first frame is start-up time, and does not count as an interval.
  const double interval_s = to_seconds(now - last_);
  if (sums_.frames > 0) {
    interval_s_ +=
        (interval_s - interval_s_) / static_cast<double>(std::min<std::int64_t>(sums_.frames, 16));
  }
  last_ = now;
  ++sums_.frames;
  sums_.lines += std::ssize(scan.points);
  sums_.points += std::ranges::count_if(scan.points, [](const Point& point) {
    return point.status != Status::no_laser && point.status != Status::ambiguous;
  });
  sums_.age_ms = 1000 * to_seconds(now - scan.stamp.arrival);
  ages_.add(sums_.age_ms);
}

Statistics StatisticsCounter::statistics(Clock::time_point now) const {
  Statistics statistics = sums_;
  statistics.elapsed_s = to_seconds(now - start_);
  // When frames stop coming, the rate falls instead of keeping its last value.
  const double silence_s = to_seconds(now - last_);
  if (interval_s_ > 0) statistics.frames_per_s = 1 / std::max(interval_s_, silence_s / 3);
  statistics.median_age_ms = ages_.percentile_ms(0.5);
  statistics.p99_age_ms = ages_.percentile_ms(0.99);
  return statistics;
}

std::string summarise(const Statistics& statistics, const SourceInfo& source,
                      const std::string& device_name) {
  const auto& [captured, dropped, damaged, lost, not_blinking] = statistics.source;
  const std::int64_t frames = statistics.frames;
  std::string text =
      fmt::format("{} frame{} in {:.2f} s", frames, frames == 1 ? "" : "s", statistics.elapsed_s);
  if (frames > 1)
    text += fmt::format(" ({:.1f} frames/s)", static_cast<double>(frames) / statistics.elapsed_s);
  text += " on " + device_name;
  if (statistics.lines > 0) {
    text += fmt::format(
        "; laser found on {:.1f}% of scan lines",
        100.0 * static_cast<double>(statistics.points) / static_cast<double>(statistics.lines));
  }
  if (source.live) {
    text += fmt::format(
        ".\n{} captured, {} dropped, {} damaged; age of results: median {:.1f} ms, 99th percentile "
        "{:.1f} ms",
        captured, dropped, damaged, statistics.median_age_ms, statistics.p99_age_ms);
  } else if (damaged > 0) {
    text += fmt::format("; {} skipped", damaged);
  }
  if (statistics.without_pose > 0) {
    text += fmt::format(".\n{} of {} scans had no pose, and {} left out", statistics.without_pose,
                        frames, statistics.without_pose == 1 ? "was" : "were");
  }
  return text + ".";
}

}  // namespace rangeline
