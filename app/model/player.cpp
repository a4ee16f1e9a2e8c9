#include "app/model/player.hpp"

#include <utility>

namespace rangeline::ui {
namespace {

/// Bounds the memory used while the session is not collecting scans.
constexpr std::size_t most_unread_scans = 64;

/// Returns how long a replayed frame stays on the screen: the time since the frame before it,
/// limited to ten frame periods so that a gap in a recording does not stall the replay.
std::chrono::duration<double> time_to_show(const Stamp& stamp, const std::optional<Stamp>& before,
                                           double frames_per_s) {
  const std::chrono::duration<double> usual(frames_per_s > 0 ? 1 / frames_per_s : 1.0 / 30);
  if (!before || stamp.time <= before->time) return usual;
  return std::min<std::chrono::duration<double>>(stamp.time - before->time, 10 * usual);
}

}  // namespace

Player::Player(std::shared_ptr<Pipeline> pipeline, FrameRange frames, Outputs& outputs,
               SweepCollector& sweep, BeltCollector& belt, Wake wake, Driver driver)
    : pipeline_(std::move(pipeline)),
      outputs_(outputs),
      sweep_(sweep),
      belt_(belt),
      wake_(std::move(wake)),
      source_(pipeline_->source().info()),
      first_driver_(driver),
      follows_command_(driver == Driver::command),
      target_(frames.first) {
  playback_.playing = follows_command_ || source_.kind != SourceKind::images;
  playback_.first = frames.first;
  const std::int64_t end = std::min(frames.end, source_.frame_count.value_or(frames.end));
  if (end != FrameRange{}.end) playback_.last = std::max(frames.first, end - 1);
  if (!follows_command_) start_thread();
}

void Player::start_thread() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Player::~Player() {
  thread_.request_stop();
  pipeline_->stop();
}

void Player::hand_over(Result result) {
  outputs_.write(result);
  std::unique_lock lock(mutex_);
  const bool was_all_read = !new_results_.newest;
  offer(std::move(result));
  playback_.position = pipeline_->position();
  lock.unlock();
  if (was_all_read) wake_();
}

void Player::end_with_command() {
  {
    const std::scoped_lock lock(mutex_);
    playback_.failure = "The run has ended.";
  }
  wake_();
}

void Player::replay() {
  const std::scoped_lock lock(mutex_);
  follows_command_ = false;
  playback_.failure.reset();
  playback_.playing = playback_.looping = playback_.position > playback_.first;
  request_frame(playback_.first);
  start_thread();
}

Player::NewResults Player::take_new_results() {
  const std::scoped_lock lock(mutex_);
  if (new_results_.follows_absence) {
    new_results_.scans = {
        {newest_->scan, newest_->setup, newest_->shot.lit.size(), results_, seeks_}};
  }
  return std::exchange(new_results_, {});
}

std::shared_ptr<const Result> Player::newest() const {
  const std::scoped_lock lock(mutex_);
  return newest_;
}

Clock::duration Player::time_without_result() const {
  const std::scoped_lock lock(mutex_);
  return newest_ ? Clock::now() - newest_at_ : Clock::duration::zero();
}

Playback Player::playback() const {
  const std::scoped_lock lock(mutex_);
  return playback_;
}

std::int64_t Player::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_at_pause_.value_or(pipeline_->source().health().dropped) - dropped_in_pauses_;
}

void Player::set_playing(bool playing) {
  if (follows_command_) return;
  const std::scoped_lock lock(mutex_);
  if (playing && !source_.live && target_ == playback_.last) request_frame(playback_.first);
  if (!playing && !dropped_at_pause_) dropped_at_pause_ = pipeline_->source().health().dropped;
  playback_.playing = playing;
  changed_.notify_one();
}

void Player::set_looping(bool looping) {
  const std::scoped_lock lock(mutex_);
  playback_.looping = looping;
}

void Player::set_speed(double speed) {
  const std::scoped_lock lock(mutex_);
  playback_.speed = speed;
}

void Player::seek(std::int64_t position) {
  const std::scoped_lock lock(mutex_);
  if (!source_.live) request_frame(position);
}

void Player::read_again() {
  const std::scoped_lock lock(mutex_);
  if (!source_.live) request_frame(target_);
}

void Player::step(std::int64_t frames) {
  set_playing(false);
  const std::scoped_lock lock(mutex_);
  if (frames > 0 || !source_.live) request_frame(target_ + frames);
}

void Player::replace_setup(SharedSetup setup) {
  pipeline_->replace_setup(std::move(setup));
  const std::scoped_lock lock(mutex_);
  if (playback_.failure) {  // Try the failed frame again, since the new rig may fix the failure.
    request_frame(target_);
    playback_.playing |= interrupted_;
  }
  if (!command_) command_ = Command{};
  changed_.notify_one();
}

/// Asks the thread for the frame at `position`, limited to the playable range. The caller holds the
/// mutex.
void Player::request_frame(std::int64_t position) {
  if (follows_command_) return;
  target_ = std::max(playback_.first, std::min(position, playback_.last.value_or(position)));
  command_ = Command{.advance = true, .seek = target_};
  changed_.notify_one();
}

void Player::run(const std::stop_token& stop) {
  while (const auto command = await_command(stop)) {
    try {
      execute(*command);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      playback_.failure = error.what();
      interrupted_ = std::exchange(playback_.playing, false);
    }
    wake_();
  }
}

/// Waits until a command arrives or the next frame is due. Returns nothing when asked to stop.
std::optional<Player::Command> Player::await_command(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const bool frame_due = playback_.playing && Clock::now() >= due_;
    if (command_ || frame_due) {
      Command command = std::exchange(command_, {}).value_or(Command{});
      command.advance |= frame_due;
      return command;
    }
    if (playback_.playing) {
      changed_.wait_until(lock, stop, due_, [&] { return command_ || !playback_.playing; });
    } else {
      changed_.wait(lock, stop, [&] { return command_ || playback_.playing; });
    }
  }
  return std::nullopt;
}

void Player::execute(const Command& command) {
  // Seeking in a video is slow, and is not needed for the frame that comes next anyway.
  const bool comes_next = command.seek == pipeline_->position() + 1 && !playback().failure;
  if (command.seek && !comes_next) {
    pipeline_->seek(*command.seek);
    const std::scoped_lock lock(mutex_);
    ++seeks_;
  }
  std::optional<Result> result = command.advance ? pipeline_->next() : pipeline_->again();
  if (result) {
    if (command.advance) {
      outputs_.write(*result);
      sweep_.add(*result);
      belt_.add(*result, playback().playing);
    } else {
      sweep_.follow_rig(result->setup);
      belt_.follow_rig(result->setup);
    }
    publish(std::move(*result), command);
  } else if (command.advance) {
    // A live source ends only when it is closed, and then its last part is left to the next one.
    if (!source_.live) belt_.reach_end_of_source();
    reach_end(command);
  }
}

/// Makes a result the newest, and queues its scan unless nobody is watching. The caller holds the
/// mutex.
void Player::offer(Result result) {
  newest_at_ = Clock::now();
  // Before any result has been taken, the time stays at its start, so that none is queued.
  if (!new_results_.newest && newest_) unread_since_ = newest_at_;
  ++results_;
  if (first_driver_ == Driver::command && newest_at_ - unread_since_ > longest_unread_time) {
    new_results_.follows_absence = true;
    new_results_.scans.clear();
  } else {
    if (new_results_.scans.size() == most_unread_scans) new_results_.scans.pop_front();
    new_results_.scans.push_back(
        {result.scan, result.setup, result.shot.lit.size(), results_, seeks_});
  }
  new_results_.newest = newest_ = std::make_shared<const Result>(std::move(result));
}

/// Hands a result to the session's thread, and schedules the next frame.
void Player::publish(Result result, const Command& command) {
  const Stamp stamp = result.scan.stamp;
  const std::scoped_lock lock(mutex_);
  offer(std::move(result));
  playback_.failure.reset();
  if (!command.advance) return;

  // Damaged frames are skipped forwards, so stepping back onto one returns the frame that the step
  // started from. Keeping the target lets the next step back get past the damage.
  const bool stepped_back = command.seek && *command.seek < playback_.position;
  playback_.position = pipeline_->position();
  if (!stepped_back && !(command_ && command_->seek)) target_ = playback_.position;
  if (dropped_at_pause_ && playback_.playing) {
    dropped_in_pauses_ += pipeline_->source().health().dropped - *dropped_at_pause_;
    dropped_at_pause_.reset();
  }
  if (source_.live) return;
  const auto shown_for = std::chrono::duration_cast<Clock::duration>(
      time_to_show(stamp, std::exchange(last_stamp_, stamp), source_.frames_per_s) /
      playback_.speed);
  // After a pause or a slow frame, carry on from now instead of hurrying to catch up.
  due_ = std::clamp(due_ + shown_for, Clock::now(), Clock::now() + shown_for);
}

/// Handles a source that has no next frame: loops, pauses or reports a failure.
void Player::reach_end(const Command& command) {
  const std::scoped_lock lock(mutex_);
  if (command_ && command_->seek) return;
  sweep_.reach_end_of_source();
  target_ = std::max(playback_.position, playback_.first);
  if (source_.live || playback_.position < 0) {
    playback_.failure = source_.name + " gives no more frames.";
    playback_.playing = false;
    return;
  }
  // A video's header may give a wrong frame count, so record where the video really ended.
  if (!command.seek) playback_.last = playback_.position;
  if (playback_.playing && playback_.looping && command.seek != playback_.first) {
    request_frame(playback_.first);
  } else {
    playback_.playing = false;
  }
}

}  // namespace rangeline::ui
