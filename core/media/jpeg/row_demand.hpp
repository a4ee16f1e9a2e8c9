#pragma once

#include <algorithm>
#include <mutex>

#include "core/image/deferred_rows.hpp"

namespace rangeline {

/// Predicts which rows of a source's next frame will be read, from the reads of its recent frames.
///
/// Ranging reads only the rows in which the rig can see the laser. A window or a PNG output reads
/// all rows, and decoding the rest later costs a second pass over the JPEG. So frames are decoded
/// whole as long as at least half of them turn out to be read whole. Any thread may call these
/// functions.
class RowDemand {
 public:
  /// Returns the rows to decode straight away.
  RowRange rows_to_decode(Size size) {
    const std::scoped_lock lock(mutex_);
    return size == size_ && whole_score_ < most_score / 2 ? rows_ : RowRange{};
  }

  /// Records that a frame was read at all. Call it at most once for each frame. Frames count when
  /// they are read, not when they are decoded, because hundreds may be decoded ahead.
  void note_first_read() {
    const std::scoped_lock lock(mutex_);
    whole_score_ = std::max(whole_score_ - 1, 0);
  }

  void note_partial_read(Size size, RowRange rows) {
    const std::scoped_lock lock(mutex_);
    size_ = size;
    rows_ = rows;
  }

  /// Records that all rows of a frame were read. Call it at most once for each frame.
  void note_whole_read() {
    const std::scoped_lock lock(mutex_);
    whole_score_ = std::min(whole_score_ + 2, most_score);
  }

 private:
  /// Frames are decoded whole while the score is at least half of this limit. That half exceeds the
  /// number of large frames that are ranged before the first of them is read whole, since each of
  /// those lowers the score. A stack of small frames may exceed it, which costs only some time.
  static constexpr int most_score = 32;

  std::mutex mutex_;
  Size size_;
  RowRange rows_;
  /// Each frame that is read subtracts 1, and each frame that is read whole adds 2.
  int whole_score_ = 0;
};

}  // namespace rangeline
