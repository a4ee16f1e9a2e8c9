#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "core/poses/pose_source.hpp"
#include "core/poses/pose_track.hpp"

namespace rangeline {

/// Finds each frame's pose among rows of poses, which another thread may still be adding. Any
/// thread may call it.
class PoseTable final : public PoseSource {
 public:
  /// The longest wait for a pose with Options::waits_briefly, which is meant for live sources. It
  /// is well under the age at which the guard calls a frame stale.
  static constexpr std::chrono::milliseconds brief_wait{250};
  /// How many rows are kept from a pipe or from odometry: four minutes' worth at 1 kHz.
  static constexpr std::size_t max_streamed_rows = 1 << 18;

  /// What add() does once there are `max_streamed_rows`.
  enum class WhenFull {
    grow,
    wait,  ///< It waits until the frames are well past the oldest row, and drops that row.
    drop_oldest,
  };

  struct Options {
    std::string name;  ///< Of the poses, for messages.
    WhenFull when_full = WhenFull::grow;
    bool waits_briefly = false;
    /// The source's frames are known to span less time than this.
    double longest_source_s = 24 * 3600;
    Warn warn = print_warning;
  };

  explicit PoseTable(Options options) : options_(std::move(options)) {}

  /// Throws Error as PoseTrack::add() does.
  void add(const PoseKind& kind, const PoseRow& row);
  /// Forgets all rows.
  void clear();
  /// Says that no more rows will come. `failure`, if any, is thrown for the frames after the last.
  void end(std::exception_ptr failure = nullptr);

  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] std::optional<std::int64_t> newest_key() const;

  PoseAnswer pose_at(const Stamp& stamp, const Rig& rig) override;
  [[nodiscard]] bool has_one_pose_per_cycle(const Stamp& stamp,
                                            std::int64_t lit_span_frames) const override;
  [[nodiscard]] bool may_wait() const override { return options_.when_full != WhenFull::grow; }
  void stop() override;

 private:
  /// The functions from here on need `mutex_` to be held. All but wait_for_pose() need a row.
  void wait_for_pose(std::unique_lock<std::mutex>& lock, const Stamp& stamp, const Rig& rig);
  [[nodiscard]] std::int64_t key_of(const Stamp& stamp, const Rig& rig) const;
  [[nodiscard]] PoseAnswer explain_absence(std::int64_t key) const;

  const Options options_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<PoseTrack> track_;  ///< Empty until there is a row.
  std::optional<std::int64_t> latest_asked_key_;
  bool is_silent_ = false;  ///< A brief wait has run out, and no row has come since.
  bool has_told_of_waiting_ = false;
  bool has_ended_ = false;
  bool is_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace rangeline
