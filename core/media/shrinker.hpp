#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "rangeline/frame.hpp"

struct SwsContext;

namespace rangeline {

/// Shrinks whole frames for display by averaging, with libswscale. It keeps its tables from one
/// frame to the next.
class Shrinker {
 public:
  /// Returns packed RGBA pixels. Returns nothing for a Bayer mosaic or 16-bit grey, and for a size
  /// that libswscale cannot reach.
  std::optional<std::vector<std::uint8_t>> shrink(const Frame& frame, Size size);

 private:
  std::shared_ptr<SwsContext> context_;
  std::pair<FrameLayout, Size> made_for_;
};

}  // namespace rangeline
