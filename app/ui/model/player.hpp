#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "app/ui/model/notices.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline::ui {

struct Playback {
  bool playing = false;
  bool looping = false;
  double speed = 1;
  std::int64_t position = -1;          ///< Of the newest result.
  std::int64_t first = 0;              ///< The positions that can be played,
  std::optional<std::int64_t> last;    ///< where the end is known.
  std::optional<std::string> failure;  ///< Why the newest attempt gave no result.
  friend bool operator==(const Playback&, const Playback&) = default;
};

/// Runs a Pipeline on a thread of its own: a live source as fast as it comes, any other at the
/// pace at which it was taken. No call waits for a frame, and ranging waits for no caller.
class Player {
 public:
  /// What has been ranged since the last call. Under a slow reader the oldest scans give way.
  struct News {
    std::shared_ptr<const Result> newest;
    std::deque<std::pair<Scan, SharedSetup>> scans;
  };

  /// Pictures wait at the first one; everything else plays.
  Player(std::shared_ptr<Pipeline> pipeline, FrameRange frames, Outputs& outputs, Wake wake);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  [[nodiscard]] News take_news();
  [[nodiscard]] Playback playback() const;
  /// The frames that a live source has dropped, other than in pauses.
  [[nodiscard]] std::int64_t dropped() const;
  [[nodiscard]] const Pipeline& pipeline() const { return *pipeline_; }

  /// At the end, playing starts over.
  void set_playing(bool playing);
  void set_looping(bool looping);
  void set_speed(double speed);
  void seek(std::int64_t position);
  /// Pauses and moves by some frames. A live source can only give its next one.
  void step(std::int64_t frames);
  /// Holds from the next frame; when paused, the last one is ranged again. Throws Error.
  void replace_setup(SharedSetup setup);

 private:
  struct Order {
    bool advance = false;  ///< Else the same frame again.
    std::optional<std::int64_t> seek;
  };

  void run(const std::stop_token& stop);
  std::optional<Order> await_order(const std::stop_token& stop);
  void carry_out(const Order& order);
  void publish(Result result, const Order& order);
  void reach_end(const Order& order);
  void request_frame(std::int64_t position);

  std::shared_ptr<Pipeline> pipeline_;
  Outputs& outputs_;
  Wake wake_;
  SourceInfo source_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Playback playback_;
  News news_;
  std::optional<Order> order_ = Order{.advance = true};
  std::int64_t target_;       ///< The position once all orders are carried out.
  bool interrupted_ = false;  ///< A failure stopped the playing, and the user did not.
  Clock::time_point due_;
  std::optional<Stamp> last_stamp_;
  std::optional<std::int64_t> dropped_at_pause_;
  std::int64_t dropped_in_pauses_ = 0;
  std::jthread thread_;
};

}  // namespace rangeline::ui
