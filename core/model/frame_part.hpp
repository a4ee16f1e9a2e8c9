#pragma once

#include <limits>
#include <mutex>

#include "rangeline/frame.hpp"

namespace rangeline {

/// A JPEG that has yet to be decoded.
using Jpeg = std::shared_ptr<const std::vector<std::uint8_t>>;

/// Rows of a frame: by default, all.
struct Rows {
  int first = 0;
  int end = std::numeric_limits<int>::max();

  [[nodiscard]] bool cover(Rows other) const { return first <= other.first && other.end <= end; }
};

/// Outside its `rows` the frame holds whatever the buffer held before.
struct Frame::Part {
  Rows rows;
  Jpeg whole;
};

/// Tells decoders on other threads which rows are worth their work.
class WantedRows {
 public:
  void set(Size size, Rows rows) {
    const std::scoped_lock lock(mutex_);
    size_ = size;
    rows_ = rows;
  }

  [[nodiscard]] Rows of(Size size) const {
    const std::scoped_lock lock(mutex_);
    return size == size_ ? rows_ : Rows{};
  }

 private:
  mutable std::mutex mutex_;
  Size size_;
  Rows rows_;
};

/// Null asks for whole frames.
using SharedWantedRows = std::shared_ptr<const WantedRows>;

}  // namespace rangeline
