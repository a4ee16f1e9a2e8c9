#pragma once

#include "core/engine/inspector.hpp"

/// The focus aid, which rates the sharpness of a patch of the frame by its spatial spectrum.
namespace rangeline::ui {

struct Focus {
  Region patch;
  Picture spectrum;  ///< The log-magnitude DFT, with the lowest frequencies in the centre.
  /// The spectrum's summed magnitude at periods from 4 to 8 px, as a percentage of the sum at all
  /// periods above 4 px. Shorter periods are left out because they hold mostly sensor noise.
  double sharpness = 0;
};

/// Returns a square in the middle of the visible region. Its side is a power of two, for the DFT.
Region focus_patch(const Region& in_view);

/// Measures the focus of `grey`, which is `patch` rendered in grey without scaling.
Focus measure_focus(const Picture& grey, const Region& patch);

}  // namespace rangeline::ui
