#pragma once

#include "core/engine/kernel_types.hpp"
#include "rangeline/frame.hpp"

/// A reference implementation of the first stages and of `classic`, against which the kernels are
/// tested. It is plain C++ in double precision, without the kernels' vectors, tiles and packing.
namespace rangeline::reference {

#include "kernels/thresholds.h"

/// A colour in 8-bit levels.
struct Rgb {
  double r = 0;
  double g = 0;
  double b = 0;
};
inline Rgb operator+(Rgb x, Rgb y) { return {x.r + y.r, x.g + y.g, x.b + y.b}; }
inline Rgb operator*(double k, Rgb x) { return {k * x.r, k * x.g, k * x.b}; }
inline Rgb operator-(Rgb x, Rgb y) { return x + -1 * y; }
Rgb clamped(Rgb colour);

/// These return the mix of the channels that the laser lights, and of those that it leaves dark.
double laser_of(const kernel::Params& p, Rgb colour);
double other_of(const kernel::Params& p, Rgb colour);

/// Returns a pixel's colour, which may lie outside 0 to 255 for a YUV frame.
Rgb decode(const Frame& frame, int x, int y);
/// Returns a pixel's colour by line and step, which are clamped to the frame.
Rgb decode(const kernel::Params& p, const Frame& frame, int line, int step);

struct Hls {
  double hue_deg = 0;
  double lightness = 0;
  double saturation = 0;
};
/// Converts a colour to HLS. Below `min_chroma` levels of chroma, the saturation is 0.
Hls hls_of(Rgb colour, double min_chroma);
/// Returns VERDICT_CHOSEN if the colour passes the gate, or else the reason why it fails.
int gate_verdict(const kernel::Gate& gate, const Hls& colour);

}  // namespace rangeline::reference
