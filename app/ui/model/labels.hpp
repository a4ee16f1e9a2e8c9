#pragma once

#include <optional>
#include <vector>

#include "app/ui/model/box.hpp"

namespace rangeline::ui {

/// Finds room for labels, first come first served, so that none overlaps another.
class LabelPlacer {
 public:
  LabelPlacer(const Box& bounds, float gap) : bounds_(bounds), gap_(gap) {}

  /// Keeps labels off something else.
  void reserve(const Box& box) { taken_.push_back(box); }

  /// A free place next to (x, y): above or below it, or `beside` it. Nothing if there is none.
  std::optional<Box> place(float x, float y, float width, float height, bool beside);

 private:
  Box bounds_;
  float gap_;
  std::vector<Box> taken_;
};

}  // namespace rangeline::ui
