#pragma once

#include "core/ranging/inspector.hpp"

namespace rangeline::ui {

/// How much fine detail a patch of the frame holds.
struct Focus {
  Region patch;
  Picture spectrum;  ///< The log-magnitude DFT, with the lowest frequencies in the centre.
  /// The share of the spectrum's magnitude that is finer than 8 px a cycle and coarser than 4, in
  /// percent of all that is coarser than 4. What is finer still is mostly the sensor's noise.
  double sharpness = 0;
};

/// A square in the middle of what is in view, small enough for a DFT of every frame.
Region focus_patch(const Region& in_view);

/// `grey` shows `patch` pixel for pixel.
Focus measure_focus(const Picture& grey, const Region& patch);

}  // namespace rangeline::ui
