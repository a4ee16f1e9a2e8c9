#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/interfaces/frame_source.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline {

/// The chosen frames of a source, each with its position and its set-up.
class Feed final : public SourceHandle {
 public:
  struct Item {
    Shot shot;
    SharedSetup setup;  ///< The options and the rig file over the source's own.
    std::int64_t position = 0;
  };

  /// Opens the source, which decodes into `pool`. Throws Error.
  Feed(PipelineOptions options, SetupLayers layers, const FramePool& pool,
       const Pipeline::OpenSource& open);

  /// Nothing at the end. Among many frames, one that does not fit its set-up (or `replacement`,
  /// if that is not null) is skipped with a warning. Throws Error.
  std::optional<Item> read(const SharedSetup& replacement);
  void seek(std::int64_t position);

  /// The set-up of the frame that was read last, or before that of the first.
  SharedSetup setup() { return layers_.over(source_->setup()); }

  /// Throws an Error that names both sides if the rig or the background is for another size, or
  /// the rig is a practice one and the source is live.
  void check_fit(const Frame& frame, const Setup& setup);

  /// Any thread may call these.
  [[nodiscard]] FrameSource& source() const { return *source_; }
  [[nodiscard]] bool live() const { return info_.live; }
  /// Whether the exposure of each frame is set from the scan of the one before.
  [[nodiscard]] bool steers_exposure() const { return steers_exposure_; }
  [[nodiscard]] SourceInfo info() const override { return source_->info(); }
  /// It counts the frames that did not fit their set-up as damaged.
  [[nodiscard]] SourceHealth health() const override;
  [[nodiscard]] CameraControls* controls() override { return source_->controls(); }

 private:
  bool is_stray(const Item& item, const SharedSetup& setup);
  void check_depth(const Frame& frame);
  [[nodiscard]] Item repeat_as_missing() const;

  PipelineOptions options_;
  SetupLayers layers_;
  std::unique_ptr<FrameSource> source_;
  SourceInfo info_;
  bool steers_exposure_;
  std::int64_t next_position_ = 0;
  std::atomic<std::int64_t> strays_ = 0;
  SharedSetup tried_;  ///< The next three speak of this one.
  bool any_fits_ = false;
  int misfits_ = 0;
  std::exception_ptr misfit_;
  FrameSizeLock size_lock_;
  std::optional<Item> last_guarded_;  ///< The last item of a live source, while there is a guard.
  std::optional<int> first_bits_;
  bool depth_varies_ = false;
};

}  // namespace rangeline
