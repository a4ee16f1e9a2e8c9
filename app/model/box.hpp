#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace rangeline::ui {

/// A rectangle in screen pixels, with y pointing down.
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

/// Places labels so that they stay inside `bounds` and at least `gap` apart. It is greedy: a label
/// that is placed earlier keeps its place.
class LabelPlacer {
 public:
  LabelPlacer(const Box& bounds, float gap) : bounds_(bounds), gap_(gap) {}

  /// Marks a box as occupied, so that no later label covers it.
  void reserve(const Box& box) { taken_.push_back(box); }

  /// Finds and reserves a free box near (x, y): above or below the point, or to its right or left
  /// if `beside` is set. Returns nothing if all four places that it tries are taken.
  std::optional<Box> place(float x, float y, float width, float height, bool beside) {
    if (!bounds_.contains(x, y)) return std::nullopt;
    const auto centred = [](float at, float size, float min, float max) {
      return std::max(min, std::min(at - size / 2, max - size));
    };
    for (const float away : {3 * gap_, -3 * gap_, 6 * gap_, -6 * gap_}) {
      float left = centred(x, width, bounds_.left, bounds_.right);
      float top = centred(y, height, bounds_.top, bounds_.bottom);
      if (beside) {
        left = away > 0 ? x + away : x + away - width;
      } else {
        top = away > 0 ? y - away - height : y - away;
      }
      const Box label{left, top, left + width, top + height};
      const auto in_the_way = [&](const Box& other) { return other.overlaps(label.grown(gap_)); };
      if (bounds_.contains(label) && std::ranges::none_of(taken_, in_the_way)) {
        reserve(label);
        return label;
      }
    }
    return std::nullopt;
  }

 private:
  Box bounds_;
  float gap_;
  std::vector<Box> taken_;
};

}  // namespace rangeline::ui
