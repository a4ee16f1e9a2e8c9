#include "core/sources/live_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/media/decoder.hpp"

namespace rangeline {

using namespace std::chrono_literals;

LiveSource::LiveSource(SourceKind kind, const std::string& name, const SourceOptions& options)
    : name_(name),
      warn_(options.warn),
      jpeg_decoder_(options.pool),
      info_{.kind = kind, .name = name, .live = true} {}

std::optional<Frame> LiveSource::next() {
  while (std::optional<QueuedFrame> queued = take()) {
    std::optional<Frame> frame = finish_decoding(*queued);
    if (!frame) continue;

    const std::scoped_lock lock(mutex_);
    if (!first_stamp_) first_stamp_ = queued->stamp;
    waiting_since_.reset();
    frame->stamp = queued->stamp;
    frame->stamp.sequence -= first_stamp_->sequence;
    frame->stamp.time -= first_stamp_->time;
    return frame;
  }
  return std::nullopt;
}

std::optional<LiveSource::QueuedFrame> LiveSource::take() {
  std::unique_lock lock(mutex_);
  if (!waiting_since_) {
    waiting_since_ = Clock::now();
    damaged_before_wait_ = health_.damaged;
  }
  consumer_busy_ = false;
  changed_.wait(lock, [&] { return stopped_ || ended_ || !queue_.empty(); });
  if (!stopped_ && queue_.empty() && failure_) throw Error(*failure_);
  if (stopped_ || queue_.empty()) return std::nullopt;
  drop_waiting(1);
  if (!first_stamp_) {
    // Frames that were dropped while the program was starting are not counted.
    health_.captured -= std::exchange(health_.dropped, 0);
  }
  changed_.notify_all();
  consumer_busy_ = true;
  QueuedFrame oldest = std::move(queue_.front());
  queue_.pop_front();
  return oldest;
}

std::optional<Frame> LiveSource::finish_decoding(QueuedFrame& queued) {
  if (const auto* frame = std::get_if<Frame>(&queued.picture)) return *frame;
  auto& jpeg = std::get<PendingJpeg>(queued.picture);
  const Jpeg bytes = jpeg.bytes;
  try {
    Frame frame = jpeg_decoder_.decode(std::move(jpeg));
    frame.jpeg = bytes;
    return frame;
  } catch (const DamagedFrame& damage) {
    std::unique_lock lock(mutex_);
    const std::int64_t count = ++health_.damaged;
    lock.unlock();
    warn_of_damage(count, damage.what());
    return std::nullopt;
  }
}

void LiveSource::stop() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

SourceInfo LiveSource::info() const {
  const std::scoped_lock lock(mutex_);
  return info_;
}

SourceHealth LiveSource::health() const {
  const std::scoped_lock lock(mutex_);
  SourceHealth health = health_;
  // A source that has given nothing but damaged frames for this long counts as lost.
  constexpr auto longest_damage = 1s;
  const bool only_damaged = waiting_since_ && Clock::now() - *waiting_since_ > longest_damage &&
                            health.damaged > damaged_before_wait_ + 1;
  if (only_damaged && !health.lost && !ended_)
    health.lost = name_ + " delivers only damaged frames.";
  return health;
}

std::size_t LiveSource::frames_waiting() const {
  const std::scoped_lock lock(mutex_);
  // A JPEG has yet to be decoded.
  return keeps_backlog_
             ? std::ranges::count_if(queue_,
                                     [](const QueuedFrame& queued) {
                                       return std::holds_alternative<Frame>(queued.picture);
                                     })
             : 0;
}

void LiveSource::keep_backlog() {
  const std::scoped_lock lock(mutex_);
  keeps_backlog_ = true;
}

void LiveSource::describe(const std::string& mode, double frames_per_s) {
  const std::scoped_lock lock(mutex_);
  info_.mode = mode;
  info_.frames_per_s = frames_per_s;
}

void LiveSource::post(Stamp stamp, RawPicture picture, bool repeats, Clock::time_point deadline) {
  if (!repeats) last_change_ = stamp.arrival;
  // Sensor noise makes every real picture differ. Some sources repeat a few frames to keep up their
  // frame rate, so only a longer run of repeats means that the source is frozen.
  constexpr auto longest_repetition = 1s;
  const bool frozen = stamp.arrival - last_change_ > longest_repetition;
  if (std::exchange(frozen_, frozen) != frozen) {
    warn_(name_ + (frozen
                       ? " is frozen: it repeats one picture byte for byte, so it gives no ranges."
                       : " gives new pictures again."));
  }
  stamp.arrival = last_change_;
  stamp.live = true;
  stamp.fault = frozen ? FrameFault::frozen : FrameFault::none;
  deadline_ = deadline;
  std::unique_lock lock(mutex_);
  if (stopped_) return;
  // If a frame had to be dropped, the consumer is slower than the source. A worker would then
  // probably decode this frame only for it to be dropped too.
  const bool keeps_up = drop_waiting(0) == 0;
  if (const Jpeg* const jpeg = std::get_if<Jpeg>(&picture)) {
    const bool has_worker = keeps_up && queue_.size() + 1 < jpeg_workers();
    const Decoding how = !consumer_busy_ ? Decoding::on_two_cores
                         : has_worker    ? Decoding::on_worker
                                         : Decoding::on_demand;
    queue_.push_back({stamp, jpeg_decoder_.start(*jpeg, how)});
  } else {
    queue_.push_back({stamp, std::get<Frame>(std::move(picture))});
  }
  ++health_.captured;
  const bool was_lost = std::exchange(health_.lost, std::nullopt).has_value();
  lock.unlock();
  changed_.notify_all();
  if (was_lost) warn_(name_ + " is back.");
  lock.lock();
  changed_.wait_until(lock, deadline, [&] { return stopped_ || queue_.empty(); });
}

void LiveSource::count_dropped(std::int64_t frames) {
  const std::scoped_lock lock(mutex_);
  health_.captured += frames;
  health_.dropped += frames;
}

void LiveSource::count_damaged(const std::string& cause) {
  std::unique_lock lock(mutex_);
  ++health_.captured;
  const std::int64_t count = ++health_.damaged;
  lock.unlock();
  warn_of_damage(count, cause);
}

void LiveSource::report_lost(const std::string& cause) {
  std::unique_lock lock(mutex_);
  if (stopped_) return;
  // Drop the waiting frames, which would otherwise be taken for current ones.
  health_.dropped += std::ssize(std::exchange(queue_, {}));
  const bool was_lost = std::exchange(health_.lost, cause).has_value();
  lock.unlock();
  if (!was_lost) warn_(cause + " Waiting for it to return.");
}

void LiveSource::end(std::optional<std::string> failure) {
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

bool LiveSource::stopped() const {
  const std::scoped_lock lock(mutex_);
  return stopped_;
}

void LiveSource::pause(Clock::duration duration) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, duration, [&] { return stopped_; });
}

Clock::duration LiveSource::stall_limit(Clock::duration frame_interval) {
  // A stall must be reported within one second or three frame times, so the limit is a little less.
  return std::max<Clock::duration>(800ms, frame_interval * 11 / 4);
}

bool LiveSource::QueuedFrame::is_being_decoded() const {
  const auto* const jpeg = std::get_if<PendingJpeg>(&picture);
  return jpeg != nullptr && jpeg->decoded.wait_for(0s) == std::future_status::timeout;
}

std::size_t LiveSource::drop_waiting(std::size_t spared) {
  // Below 250 frames a second, the backlog holds no frame.
  constexpr double backlog_s = 0.004;
  constexpr double max_backlog_frames = 256;
  if (keeps_backlog_ && !queue_.empty() && std::holds_alternative<Frame>(queue_.back().picture))
    spared +=
        static_cast<std::size_t>(std::min(backlog_s * info_.frames_per_s, max_backlog_frames));
  std::size_t left = queue_.size();
  const std::size_t count = queue_.remove_if(
      [&](const QueuedFrame& queued) { return left-- > spared && !queued.is_being_decoded(); });
  health_.dropped += static_cast<std::int64_t>(count);
  return count;
}

void LiveSource::warn_of_damage(std::int64_t count, const std::string& cause) const {
  if (!is_power_of_ten(count)) return;
  warn_(fmt::format("{}: skipped a damaged frame ({} so far): {}", name_, count, cause));
}

std::chrono::microseconds unix_time_at(Clock::time_point moment) {
  const auto ago = Clock::now() - moment;
  return std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch() - ago);
}

}  // namespace rangeline
