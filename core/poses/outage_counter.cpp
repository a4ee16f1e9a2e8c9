#include "core/poses/outage_counter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/averages.hpp"

namespace rangeline {
namespace {

/// A delay counts as an outage only if it exceeds both of these. Anything shorter is jitter.
constexpr double shortest_outage_s = 0.1;
constexpr double shortest_outage_frames = 1.5;

/// The usual frame interval is averaged over at least and at most this many intervals.
constexpr std::size_t min_known_intervals = 3;
constexpr std::size_t max_kept_intervals = 64;
/// A stream whose frames arrive closer together than this is taken to be a piped file.
constexpr double shortest_camera_interval_s = 0.008;

/// Returns how many more frames would fit into `elapsed_s` than the `frames_advanced` that the
/// frame numbers account for. Returns 0 if the difference is only jitter.
std::int64_t frames_missed(double elapsed_s, std::int64_t frames_advanced, double interval_s) {
  const double late_s = elapsed_s - static_cast<double>(frames_advanced) * interval_s;
  const bool is_outage = late_s > std::max(shortest_outage_s, shortest_outage_frames * interval_s);
  return is_outage ? std::llround(late_s / interval_s) : 0;
}

}  // namespace

std::optional<double> OutageCounter::usual_interval_s(const Timeline& timeline) const {
  if (timeline.intervals_s.size() < min_known_intervals) return std::nullopt;
  // The median shows which intervals are pauses. The mean of the others averages out the jitter.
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
  const std::int64_t frames_advanced = stamp.sequence - last_frame_.value_or(stamp.sequence);

  // A pause stays undecided for as long as the frames after it come in a burst, at under half the
  // usual interval, and have not yet made up for the lost time. What is still missing then is
  // missed.
  bool follows_pause = false;
  bool is_in_burst = false;
  std::int64_t newly_missed = 0;
  for (std::size_t i = 0; i < timelines_.size(); ++i) {
    Timeline& timeline = timelines_.at(i);
    if (!frame_before_pause_) timeline.before_pause_s = timeline.last_s;
    const double elapsed_s = times_s.at(i) - std::exchange(timeline.last_s, times_s.at(i));
    if (frames_advanced <= 0) continue;
    if (const auto interval_s = usual_interval_s(timeline)) {
      follows_pause |=
          !frame_before_pause_ && frames_missed(elapsed_s, frames_advanced, *interval_s) > 0;
      is_in_burst |= elapsed_s < static_cast<double>(frames_advanced) * *interval_s / 2;
      if (frame_before_pause_) {
        newly_missed = std::max(newly_missed,
                                frames_missed(timeline.last_s - timeline.before_pause_s,
                                              stamp.sequence - *frame_before_pause_, *interval_s));
      }
    }
    if (frame_before_pause_) continue;
    timeline.intervals_s.push_back(elapsed_s / static_cast<double>(frames_advanced));
    if (timeline.intervals_s.size() > max_kept_intervals) timeline.intervals_s.pop_front();
  }
  if (follows_pause) frame_before_pause_ = last_frame_;
  last_frame_ = stamp.sequence;
  if (follows_pause || (is_in_burst && newly_missed > 0)) return std::nullopt;
  frame_before_pause_.reset();
  return missed_ += newly_missed;
}

}  // namespace rangeline
