#pragma once

#include <algorithm>
#include <mutex>

#include "core/image/deferred_rows.hpp"

namespace rangeline {

/// Predicts which rows of a source's next frame will be read, from how its recent frames were.
///
/// Ranging reads only the rows in which the rig can see the laser. A window or a PNG output reads
/// all rows, and decoding the rest later costs a second pass over the JPEG. So frames are decoded
/// whole while at least half of them turn out to be read whole. Any thread may call it.
class RowDemand {
 public:
  /// Call it once for each new frame.
  RowRange rows_to_decode(Size size) {
    const std::scoped_lock lock(mutex_);
    whole_score_ = std::max(whole_score_ - 1, 0);
    return size == size_ && whole_score_ < most_score / 2 ? rows_ : RowRange{};
  }

  void note_partial_read(Size size, RowRange rows) {
    const std::scoped_lock lock(mutex_);
    size_ = size;
    rows_ = rows;
  }

  /// Call it at most once for each frame.
  void note_whole_read() {
    const std::scoped_lock lock(mutex_);
    whole_score_ = std::min(whole_score_ + 2, most_score);
  }

 private:
  /// This is large enough that the score stays above its half while the most frames that are ever
  /// decoded ahead have yet to be read.
  static constexpr int most_score = 32;

  std::mutex mutex_;
  Size size_;
  RowRange rows_;
  int whole_score_ = 0;  ///< Each new frame takes 1 off, and each that is read whole adds 2.
};

}  // namespace rangeline
