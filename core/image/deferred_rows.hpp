#pragma once

#include <limits>
#include <memory>

#include "rangeline/frame.hpp"

/// Lets a decoder postpone decoding the rows of a frame that may never be read. Frame::bytes()
/// decodes them when it is first called, so code that reads pixels need not know of this.
namespace rangeline {

/// The rows from `first` up to, but not including, `end`. The default range is every row.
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
  /// Decodes these rows if necessary, and returns when they are ready. Any thread may call it.
  virtual void provide(RowRange rows) = 0;
  /// Returns the rows that were decoded from the start.
  [[nodiscard]] virtual RowRange first_rows() const = 0;
};

/// Makes a frame of the `bytes` that `rows` owns.
Frame deferred_frame(const FrameLayout& layout, std::span<const std::uint8_t> bytes,
                     std::shared_ptr<DeferredRows> rows);

/// Returns rows of FrameInternals::stored_bytes() that hold pixels without any more decoding.
RowRange rows_at_hand(const Frame& frame);

/// Returns the same frame for code that reads only `rows`. Calling bytes() on the result decodes
/// nothing more, so its other rows may hold anything.
Frame valid_in_rows(const Frame& frame, RowRange rows);

}  // namespace rangeline
