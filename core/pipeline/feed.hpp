#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "core/interfaces/frame_source.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/pipeline/shot_poser.hpp"
#include "core/rig/rig_check.hpp"
#include "core/settings/lighting.hpp"

namespace rangeline {

/// The half of a pipeline that comes before ranging. It opens a source, keeps to the chosen range
/// of frames, finds each frame's set-up and pose, and skips frames whose size does not fit that
/// set-up.
class Feed final : public SourceHandle {
 public:
  struct Item {
    Shot shot;
    SharedSetup setup;  ///< The options laid over the source's own set-up for this frame.
    std::int64_t position = 0;
    SharedSetup own_setup;             ///< The source's own set-up for this frame, or null.
    bool lacks_pose = false;           ///< The run has poses, but this shot has none.
    SharedSetup posed_with;            ///< The set-up that the poses were set with.
    std::optional<Shot> as_delivered;  ///< The shot before its poses were set.
  };

  /// Opens the source, which decodes into `pool`. Throws Error.
  Feed(PipelineOptions options, SetupLayers layers, const FramePool& pool,
       const Pipeline::OpenSource& open);

  /// Returns the next frame, or nothing at the end. Sizes are checked against `replacement` if that
  /// is not null, and else against the frame's own set-up. Throws Error.
  std::optional<Item> read(const SharedSetup& replacement);
  /// Sets the poses of an item from read() again, after `replacement` has changed. Throws Error.
  void set_poses(Item& item, const SharedSetup& replacement);
  /// Treats the last items that read() has returned as if the live source had dropped them.
  void count_as_dropped(std::int64_t items);
  void seek(std::int64_t position);

  /// The set-up of the latest frame, or of the first if none has been read yet.
  SharedSetup setup() { return layers_.over(source_->setup()); }
  /// See SetupLayers::set_measuring(). Call it before the first read().
  void set_measuring(const Measuring& measuring) { layers_.set_measuring(measuring); }

  /// Throws an Error if the rig or the background is for frames of another size, or if the rig was
  /// calibrated on the simulator and the source is live.
  void check_fit(const Frame& frame, const Setup& setup);

  /// Any thread may call these. stop() ends the source, and wakes a read() that waits.
  void stop();
  /// Does what --exposure does, while the source stays open. Throws Error.
  void set_exposure(const ExposureChoice& choice);
  [[nodiscard]] const ShotPoser& poser() const { return poser_; }
  [[nodiscard]] FrameSource& source() const { return *source_; }
  [[nodiscard]] bool live() const { return info_.live; }
  /// Whether the exposure of each frame is set from the scan of the one before.
  [[nodiscard]] bool steers_exposure() const { return steers_exposure_; }
  [[nodiscard]] SourceInfo info() const override { return source_->info(); }
  /// It counts the frames that did not fit their set-up as damaged.
  [[nodiscard]] SourceHealth present_health() const;
  /// Returns what hold_health() was last given, or else present_health().
  [[nodiscard]] SourceHealth health() const override;
  void hold_health(std::optional<SourceHealth> health);
  [[nodiscard]] CameraControls* controls() override { return source_->controls(); }

 private:
  /// How the frames so far have fitted one set-up.
  struct FitHistory {
    SharedSetup setup;
    bool any_fits = false;
    int misfits = 0;  ///< Counted only until a frame fits.
    std::exception_ptr last_error;
  };

  /// As read(), but the item has no pose yet.
  std::optional<Item> read_from_source(const SharedSetup& replacement);
  /// Fills `ahead_` with the next item, and with as many more as it takes to settle its pose.
  void read_ahead_for_pose(const SharedSetup& replacement);
  /// Returns true if the frame fails check_fit() and is to be skipped, and may warn of that. If the
  /// first three frames all fail, or all frames of a shorter source, it throws that Error instead.
  bool skips_as_misfit(const Item& item, const SharedSetup& setup);
  /// Warns once if the guessed bit depth changes between 16-bit frames.
  void check_depth(const Frame& frame);
  /// Returns the latest frame again, marked with FrameFault::missing. The obstacle guard
  /// (Settings::guard_m) gives such a frame the verdict `blind`.
  [[nodiscard]] Item repeat_as_missing() const;

  PipelineOptions options_;
  SetupLayers layers_;
  std::unique_ptr<FrameSource> source_;
  SourceInfo info_;
  std::atomic<bool> steers_exposure_;
  ShotPoser poser_;
  std::deque<Item> ahead_;  ///< Items that have been read from the source, but not yet returned.
  bool awaits_later_frames_ = false;  ///< The poses of the last items of `ahead_` are unsettled.
  std::int64_t next_position_ = 0;
  std::atomic<std::int64_t> skipped_ = 0;  ///< Frames that did not fit their set-up.
  std::atomic<std::int64_t> dropped_ = 0;  ///< See count_as_dropped().
  mutable std::mutex health_mutex_;        ///< Protects `held_health_`.
  std::optional<SourceHealth> held_health_;
  FitHistory fits_;
  FrameSizeLock size_lock_;
  /// The latest item, if the source is live and the rig has a guard.
  std::optional<Item> last_guarded_;
  std::optional<int> bit_depth_;  ///< Of the latest 16-bit frame.
  bool depth_varies_ = false;
};

}  // namespace rangeline
