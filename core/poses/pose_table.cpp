#include "core/poses/pose_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.hpp"
#include "core/poses/rig_motion.hpp"

namespace rangeline {
namespace {

/// A time of over three years is taken to count from 1970.
constexpr std::int64_t earliest_unix_time_us = 100'000'000'000'000;
/// If the newest pose is this much older than the frame, a brief wait would be in vain.
constexpr std::int64_t hopeless_lag_us = 1'000'000;
/// A wait for a pipe that lasts this long is reported.
constexpr std::chrono::seconds long_pose_wait(3);

Pose pose_of_row(const PoseRow& row, const PoseKind& kind, const Rig& rig) {
  switch (kind.values) {
    case PoseKind::Values::angle_deg: return pose_at_angle(rig, row.amount);
    case PoseKind::Values::travel_m: return pose_at_travel(rig, row.amount);
    case PoseKind::Values::pose: break;
  }
  return row.pose;
}

}  // namespace

void PoseTable::add(const PoseKind& kind, const PoseRow& row) {
  std::unique_lock lock(mutex_);
  if (!track_) track_.emplace(kind);
  if (options_.when_full != WhenFull::grow && track_->rows().size() >= max_streamed_rows) {
    // Enough rows stay before the latest frame for its other lasers, and to judge gaps by.
    constexpr std::size_t rows_kept_behind = max_streamed_rows / 16;
    changed_.wait(lock, [&] {
      return options_.when_full == WhenFull::drop_oldest || is_stopped_ ||
             latest_asked_key_ > track_->rows()[rows_kept_behind].key;
    });
    track_->drop_oldest();
  }
  track_->add(row);
  is_silent_ = false;
  changed_.notify_all();
}

void PoseTable::clear() {
  const std::scoped_lock lock(mutex_);
  track_.reset();
}

void PoseTable::end(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

void PoseTable::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

bool PoseTable::is_empty() const {
  const std::scoped_lock lock(mutex_);
  return !track_;
}

std::optional<std::int64_t> PoseTable::newest_key() const {
  const std::scoped_lock lock(mutex_);
  return track_ ? std::optional(track_->rows().back().key) : std::nullopt;
}

std::int64_t PoseTable::key_of(const Stamp& stamp, const Rig& rig) const {
  if (track_->kind().is_by_frame) return stamp.sequence;
  const std::int64_t offset_us = std::llround(rig.motion.pose_offset_s * 1e6);
  const bool by_unix_time = stamp.unix_time.count() != 0 &&
                            track_->rows().back().key - offset_us >= earliest_unix_time_us;
  return (by_unix_time ? stamp.unix_time : stamp.time).count() + offset_us;
}

void PoseTable::wait_for_pose(std::unique_lock<std::mutex>& lock, const Stamp& stamp,
                              const Rig& rig) {
  const auto is_settled = [&] {
    if (is_stopped_ || has_ended_) return true;
    if (!track_) return false;
    const std::int64_t key = key_of(stamp, rig);
    if (std::exchange(latest_asked_key_, key) != key) changed_.notify_all();
    return key <= track_->rows().back().key || track_->at(key).has_value();
  };
  if (is_settled()) return;
  if (options_.waits_briefly) {
    // Waiting makes a live source drop frames, so it is not done while the poses are interrupted.
    const bool is_hopeless = track_ && !track_->kind().is_by_frame &&
                             *latest_asked_key_ - track_->rows().back().key > hopeless_lag_us;
    if (!is_silent_ && !is_hopeless) is_silent_ = !changed_.wait_for(lock, brief_wait, is_settled);
    return;
  }
  if (changed_.wait_for(lock, long_pose_wait, is_settled)) return;
  if (!std::exchange(has_told_of_waiting_, true)) {
    lock.unlock();
    options_.warn(
        fmt::format("waiting for {} to give the pose of frame {}.", options_.name, stamp.sequence));
    lock.lock();
  }
  changed_.wait(lock, is_settled);
}

PoseAnswer PoseTable::pose_at(const Stamp& stamp, const Rig& rig) {
  std::unique_lock lock(mutex_);
  wait_for_pose(lock, stamp, rig);
  if (!track_) {
    if (failure_) std::rethrow_exception(failure_);
    return {.why_not = fmt::format("No pose has come from {} yet.", options_.name)};
  }
  const std::int64_t key = key_of(stamp, rig);
  if (const std::optional<PoseRow> row = track_->at(key))
    return {in_context(options_.name, [&] { return pose_of_row(*row, track_->kind(), rig); })};
  if (failure_ && key > track_->rows().back().key) std::rethrow_exception(failure_);
  return explain_absence(key);
}

PoseAnswer PoseTable::explain_absence(std::int64_t key) const {
  const std::int64_t first = track_->rows().front().key;
  const std::int64_t last = track_->rows().back().key;
  const bool is_after_end = has_ended_ && key > last;
  if (track_->kind().is_by_frame) {
    return {.why_not = fmt::format("{} lists frames from {} to {}, but not frame {}.",
                                   options_.name, first, last, key),
            .is_final = is_after_end};
  }
  if (key > first && key < last) {
    return {.why_not = fmt::format("The poses of {} have a gap at {:.3f} s.", options_.name,
                                   seconds_of_key(key))};
  }
  return {.why_not = fmt::format(
              "The times of {} run from {:.3f} s to {:.3f} s, and do not overlap the frame's time "
              "of {:.3f} s. If the clocks differ, give --pose-offset SECONDS, which is added to "
              "the frames' times.",
              options_.name, seconds_of_key(first), seconds_of_key(last), seconds_of_key(key)),
          .is_final = is_after_end || seconds_of_key(first - key) > options_.longest_source_s};
}

bool PoseTable::has_one_pose_per_cycle(const Stamp& stamp, std::int64_t lit_span_frames) const {
  const std::scoped_lock lock(mutex_);
  if (!track_ || !track_->kind().is_by_frame) return false;
  const std::vector<std::int64_t> spacings = track_->spacings_near(stamp.sequence);
  // A pipe's first row may yet be followed by one for the next laser.
  if (spacings.empty()) return has_ended_;
  return std::ranges::min(spacings) > lit_span_frames;
}

}  // namespace rangeline
