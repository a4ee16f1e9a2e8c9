#pragma once

#include <memory>

#include "core/interfaces/frame_source.hpp"

namespace rangeline {

/// The base class of stages that wrap another source. It forwards reading, seeking, stopping and
/// all queries to that source, so a stage overrides only what it changes. steer_exposure() and the
/// commands for the simulator are not forwarded.
class SourceWrapper : public FrameSource {
 public:
  explicit SourceWrapper(std::unique_ptr<FrameSource> inner) : inner_(std::move(inner)) {}

  std::optional<Frame> next() final { return lit_frame_of(next_shot()); }
  std::optional<Shot> next_shot() override { return inner_->next_shot(); }
  std::size_t frames_waiting() const override { return inner_->frames_waiting(); }
  void keep_backlog() override { inner_->keep_backlog(); }
  void stop() override { inner_->stop(); }
  void seek(std::int64_t position) override { inner_->seek(position); }
  SourceInfo info() const override { return inner_->info(); }
  SourceHealth health() const override { return inner_->health(); }
  std::string origin(const Frame& frame) const final { return inner_->origin(frame); }
  SharedSetup setup() const final { return inner_->setup(); }
  Clock::time_point deadline() const override { return inner_->deadline(); }
  std::optional<TableSteps> table_steps() const override { return inner_->table_steps(); }
  CameraControls* controls() final { return inner_->controls(); }

  [[nodiscard]] FrameSource& inner() const { return *inner_; }

 private:
  std::unique_ptr<FrameSource> inner_;
};

}  // namespace rangeline
