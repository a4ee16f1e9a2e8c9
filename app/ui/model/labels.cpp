#include "app/ui/model/labels.hpp"

#include <algorithm>

namespace rangeline::ui {

std::optional<Box> LabelPlacer::place(float x, float y, float width, float height, bool beside) {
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

}  // namespace rangeline::ui
