#include "core/sinks/outage_counter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

/// A shorter delay than both of these is taken for jitter.
constexpr double shortest_outage_s = 0.1;
constexpr double shortest_outage_frames = 1.5;

constexpr std::size_t fewest_intervals = 3;
constexpr std::size_t most_intervals = 64;
/// A stream whose frames arrive closer together than this is a file being poured in.
constexpr double shortest_camera_interval_s = 0.008;

/// The frames that fit into `elapsed_s` beyond those that were counted, or 0 for mere jitter.
std::int64_t frames_lacking(double elapsed_s, std::int64_t counted, double interval_s) {
  const double late_s = elapsed_s - static_cast<double>(counted) * interval_s;
  const bool is_outage = late_s > std::max(shortest_outage_s, shortest_outage_frames * interval_s);
  return is_outage ? std::llround(late_s / interval_s) : 0;
}

}  // namespace

std::optional<double> OutageCounter::usual_interval_s(const Timeline& timeline) const {
  if (timeline.intervals_s.size() < fewest_intervals) return std::nullopt;
  // The mean averages the jitter out, once the median has shown which intervals are pauses.
  std::vector<double> intervals_s(timeline.intervals_s.begin(), timeline.intervals_s.end());
  std::erase_if(intervals_s, [typical_s = median(intervals_s)](double interval_s) {
    return interval_s > typical_s + std::max(shortest_outage_s, shortest_outage_frames * typical_s);
  });
  const double interval_s = mean(intervals_s);
  return interval_s > (times_are_arrivals_ ? shortest_camera_interval_s : 0)
             ? std::optional(interval_s)
             : std::nullopt;
}

std::optional<std::int64_t> OutageCounter::missed_before(const Stamp& stamp) {
  using Seconds = std::chrono::duration<double>;
  // Only a live source and its recording know when their frames were taken.
  if (stamp.unix_time.count() == 0) return missed_;
  const std::array times_s{Seconds(stamp.time).count(), Seconds(stamp.unix_time).count()};
  const std::int64_t counted = stamp.sequence - last_frame_.value_or(stamp.sequence);

  bool follows_pause = false;
  bool is_in_burst = false;
  std::int64_t lacking = 0;
  for (std::size_t i = 0; i < timelines_.size(); ++i) {
    Timeline& timeline = timelines_.at(i);
    if (!frame_before_pause_) timeline.before_pause_s = timeline.last_s;
    const double elapsed_s = times_s.at(i) - std::exchange(timeline.last_s, times_s.at(i));
    if (counted <= 0) continue;
    if (const auto interval_s = usual_interval_s(timeline)) {
      follows_pause |= !frame_before_pause_ && frames_lacking(elapsed_s, counted, *interval_s) > 0;
      is_in_burst |= elapsed_s < static_cast<double>(counted) * *interval_s / 2;
      if (frame_before_pause_) {
        lacking =
            std::max(lacking, frames_lacking(timeline.last_s - timeline.before_pause_s,
                                             stamp.sequence - *frame_before_pause_, *interval_s));
      }
    }
    if (frame_before_pause_) continue;
    timeline.intervals_s.push_back(elapsed_s / static_cast<double>(counted));
    if (timeline.intervals_s.size() > most_intervals) timeline.intervals_s.pop_front();
  }
  if (follows_pause) frame_before_pause_ = last_frame_;
  last_frame_ = stamp.sequence;
  if (follows_pause || (is_in_burst && lacking > 0)) return std::nullopt;
  frame_before_pause_.reset();
  return missed_ += lacking;
}

}  // namespace rangeline
