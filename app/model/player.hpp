#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "app/model/belt_collector.hpp"
#include "app/model/notices.hpp"
#include "app/model/readings.hpp"
#include "app/model/sweep_collector.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline::ui {

/// The state of the playback. A position is a frame's index in the source.
struct Playback {
  bool playing = false;
  bool looping = false;
  double speed = 1;
  std::int64_t position = -1;          ///< The newest result's position, or -1 before the first.
  std::int64_t first = 0;              ///< The first position that can be played.
  std::optional<std::int64_t> last;    ///< The last position, if the source's end is known.
  std::optional<std::string> failure;  ///< Why the newest attempt gave no result.
  friend bool operator==(const Playback&, const Playback&) = default;
};

/// Runs a Pipeline on its own thread, under the controls of a media player. A live source is ranged
/// as fast as it delivers, and any other source at the pace at which it was captured. No method
/// waits for a frame, and ranging never waits for the caller.
///
/// A player can instead follow a command whose own loop runs the pipeline. It then has no thread,
/// gets the results through hand_over(), and ignores every request to pause or to seek.
class Player {
 public:
  /// Whose thread calls Pipeline::next().
  enum class Driver : std::uint8_t { player, command };
  /// If a command's results stay unread for this long, nobody is watching its page.
  static constexpr std::chrono::seconds longest_unread_time{1};

  /// What has been ranged since the last take_new_results(). If the caller falls far behind, the
  /// oldest scans are dropped.
  struct NewResults {
    std::shared_ptr<const Result> newest;
    std::deque<RangedScan> scans;  ///< The last one is that of `newest`.
    /// Nobody took the results for a while, so whatever the caller has kept is out of date.
    bool follows_absence = false;
  };

  /// Starts playing at once, except that a set of still pictures is paused at the first picture.
  /// `outputs`, `sweep` and `belt` get every result, however far the caller falls behind.
  Player(std::shared_ptr<Pipeline> pipeline, FrameRange frames, Outputs& outputs,
         SweepCollector& sweep, BeltCollector& belt, Wake wake, Driver driver = Driver::player);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  /// Takes a result from the command's loop. It never waits for whoever takes the results, and
  /// while nobody does, it only replaces the newest one.
  void hand_over(Result result);
  /// Notes that the command's loop has ended, so that its last result is no longer a present one.
  void end_with_command();
  /// Starts the player's own thread after the command's loop has ended. It plays the file in a
  /// loop, or keeps a single picture.
  void replay();
  [[nodiscard]] bool follows_command() const { return follows_command_; }

  [[nodiscard]] NewResults take_new_results();
  /// Returns the newest result, whether it has been taken or not. It is null before the first.
  [[nodiscard]] std::shared_ptr<const Result> newest() const;
  /// The time since the newest result. It is zero before the first.
  [[nodiscard]] Clock::duration time_without_result() const;
  [[nodiscard]] Playback playback() const;
  /// Counts the frames that a live source has dropped, leaving out those dropped while paused.
  [[nodiscard]] std::int64_t dropped() const;
  [[nodiscard]] const Pipeline& pipeline() const { return *pipeline_; }

  /// Playing from the last frame starts again at the first.
  void set_playing(bool playing);
  void set_looping(bool looping);
  void set_speed(double speed);
  void seek(std::int64_t position);
  /// Reads the present frame from the source again. A live source ignores it.
  void read_again();
  /// Pauses, and moves by a signed number of frames. A live source can only move to its next frame.
  void step(std::int64_t frames);
  /// Uses this set-up (a rig and a background) from the next frame on. While paused, the present
  /// frame is ranged again with it. Throws Error for an invalid set-up.
  void replace_setup(SharedSetup setup);

 private:
  /// What the thread is to do next. A newer command replaces one that has not been started.
  struct Command {
    bool advance = false;  ///< Range a new frame. If false, the present frame is ranged again.
    std::optional<std::int64_t> seek;  ///< The new frame's position, if it is not simply the next.
  };

  void start_thread();
  void run(const std::stop_token& stop);
  std::optional<Command> await_command(const std::stop_token& stop);
  void execute(const Command& command);
  void publish(Result result, const Command& command);
  void offer(Result result);
  void reach_end(const Command& command);
  void request_frame(std::int64_t position);

  std::shared_ptr<Pipeline> pipeline_;
  Outputs& outputs_;
  SweepCollector& sweep_;
  BeltCollector& belt_;
  Wake wake_;
  SourceInfo source_;
  const Driver first_driver_;
  std::atomic<bool> follows_command_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Playback playback_;
  NewResults new_results_;
  std::shared_ptr<const Result> newest_;
  Clock::time_point newest_at_;
  Clock::time_point unread_since_;  ///< When the oldest of `new_results_` came.
  std::optional<Command> command_ = Command{.advance = true};
  std::int64_t target_;       ///< The position that playback will be at after the pending command.
  bool interrupted_ = false;  ///< Playback was stopped by a failure, and not by the user.
  Clock::time_point due_;     ///< When to range the next frame of a source that is not live.
  std::optional<Stamp> last_stamp_;
  std::int64_t results_ = 0;
  std::int64_t seeks_ = 0;
  std::optional<std::int64_t> dropped_at_pause_;  ///< The source's count when this pause began.
  std::int64_t dropped_in_pauses_ = 0;
  std::jthread thread_;
};

}  // namespace rangeline::ui
