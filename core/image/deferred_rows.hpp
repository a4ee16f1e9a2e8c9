#pragma once

#include <limits>
#include <memory>

#include "rangeline/frame.hpp"

/// Lets a decoder put off the rows of a frame that nobody may ever read. Frame::bytes() decodes
/// them when it is first called, so code that reads pixels need not know of this.
namespace rangeline {

/// A range of a frame's rows, without `end`. The default is all of them.
struct RowRange {
  int first = 0;
  int end = std::numeric_limits<int>::max();

  [[nodiscard]] bool covers(RowRange other) const {
    return first <= other.first && other.end <= end;
  }
};

/// Owns the pixels of a frame of which some rows may not have been decoded yet.
class DeferredRows {
 public:
  virtual ~DeferredRows() = default;
  /// Returns when these rows hold their pixels. Any thread may call it.
  virtual void provide(RowRange rows) = 0;
};

/// Makes a frame of the `bytes` that `rows` owns.
Frame deferred_frame(const FrameLayout& layout, std::span<const std::uint8_t> bytes,
                     std::shared_ptr<DeferredRows> rows);

/// The same frame, for a reader that keeps to `rows`. Its other rows may hold anything.
Frame valid_in_rows(const Frame& frame, RowRange rows);

}  // namespace rangeline
