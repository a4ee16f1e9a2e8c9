#pragma once

#include <algorithm>
#include <deque>
#include <utility>

#include "core/sources/source_wrapper.hpp"
#include "core/sources/strobe/turn_shots.hpp"

namespace rangeline {

/// Gives a source's frames together with their evidence. Each frame is compared with the frames
/// before and after it, so this reads one frame ahead.
class ExaminedFrames final : public SourceWrapper {
 public:
  ExaminedFrames(std::unique_ptr<FrameSource> frames, FrameExaminer examiner)
      : SourceWrapper(std::move(frames)), examiner_(std::move(examiner)) {}

  /// Returns the next frame, or nothing at the end.
  std::optional<ExaminedFrame> next_examined() {
    std::optional<Frame> frame = next();
    for (; frame && frame->stamp.sequence < first_examined_; frame = next()) previous_ = frame;
    if (!frame) return std::nullopt;
    const std::optional<Frame> following = next();
    if (following) read_ahead_.push_front(*following);
    // If frames were dropped between this frame and a neighbour, both may show the same laser. Such
    // a neighbour is used only if neither neighbour is adjacent.
    const std::int64_t sequence = frame->stamp.sequence;
    const bool has_before = previous_ && previous_->stamp.sequence == sequence - 1;
    const bool has_after = following && following->stamp.sequence == sequence + 1;
    FrameEvidence evidence =
        examiner_.examine(*frame, previous_ && (has_before || !has_after) ? &*previous_ : nullptr,
                          following && (has_after || !has_before) ? &*following : nullptr);
    previous_ = frame;
    return ExaminedFrame{std::move(*frame), std::move(evidence)};
  }

  [[nodiscard]] const FrameExaminer& examiner() const { return examiner_; }

  /// Makes next_examined() go on from this frame.
  void seek_examined(std::int64_t position) {
    seek(std::max<std::int64_t>(position - 1, 0));
    first_examined_ = position;
  }

  /// Makes next() give these frames again.
  void put_back(const std::deque<ExaminedFrame>& frames) {
    for (auto last = frames.rbegin(); last != frames.rend(); ++last)
      read_ahead_.push_front(last->frame);
  }

  /// Gives the frames without examining them.
  std::optional<Shot> next_shot() override {
    if (read_ahead_.empty()) return inner().next_shot();
    Shot shot(std::move(read_ahead_.front()));
    read_ahead_.pop_front();
    return shot;
  }

  void seek(std::int64_t position) override {
    read_ahead_.clear();
    previous_.reset();
    inner().seek(position);
  }

 private:
  FrameExaminer examiner_;
  std::deque<Frame> read_ahead_;
  std::optional<Frame> previous_;
  std::int64_t first_examined_ = 0;
};

}  // namespace rangeline
