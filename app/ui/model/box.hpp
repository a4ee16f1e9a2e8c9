#pragma once

#include <algorithm>

namespace rangeline::ui {

/// A rectangle on the screen.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  [[nodiscard]] float width() const { return right - left; }
  [[nodiscard]] float height() const { return bottom - top; }
  [[nodiscard]] float centre_x() const { return (left + right) / 2; }
  [[nodiscard]] float centre_y() const { return (top + bottom) / 2; }
  [[nodiscard]] Box grown(float by) const { return {left - by, top - by, right + by, bottom + by}; }
  [[nodiscard]] Box within(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  [[nodiscard]] bool contains(float x, float y) const {
    return x >= left && x <= right && y >= top && y <= bottom;
  }
  [[nodiscard]] bool contains(const Box& other) const {
    return contains(other.left, other.top) && contains(other.right, other.bottom);
  }
  [[nodiscard]] bool overlaps(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

}  // namespace rangeline::ui
