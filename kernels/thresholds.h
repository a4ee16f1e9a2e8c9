// The stripe detector's constants. Levels are those of an 8-bit channel. Like layout.h, this is
// valid as C++ and as OpenCL C.
#ifndef RANGELINE_KERNELS_THRESHOLDS_H
#define RANGELINE_KERNELS_THRESHOLDS_H

#ifdef __OPENCL_VERSION__
#define CONSTANT static __constant
#else
#define CONSTANT inline constexpr
#endif

enum {
  CLIPPED_LEVEL = 248,  // A pixel this bright is saturated: compression blurs the very top.
  GLARE_LEVEL = 235,    // A cell this bright holds saturated pixels.
  PEDESTAL_LEVEL = 32,  // Lifts a frame less its background, so that noise keeps its sign.
  MOST_REACH = 160,     // The most steps that a line is read to one side of a stripe.
  MOST_SHIFT = 16,      // The most pixels that a dark frame is moved to fit the lit one.
  LINK_STRIPS = 3,      // How far a link reaches.
  // Tint is the laser's channel less the other, and less an eighth of that again: lamplight is
  // warm, so a patch that is merely lighter is also a little redder.
  WARMTH_SHIFT = 3,
  PALE_SHIFT = 4,  // A ridge of any colour keeps a sixteenth of its brightness as its response.
};

// Below this chroma a pixel's hue is noise: (255, 254, 254) is not red.
CONSTANT float least_pixel_chroma = 12;

// Peaks below this many levels are not worth a look.
CONSTANT float faintest_peak = 1.5F;

// A ridge that rises this far may have a white core without a whole cell of it being clipped.
CONSTANT float glaring_rise = 150;
CONSTANT float glaring_spot_rise = 30;
// With less tint than this share of its height, it has no colour for the gate to judge.
CONSTANT float washed_out_share = 0.1F;

// From this width on, a track must be so many widths long.
CONSTANT float blob_px = 24;
CONSTANT float least_elongation = 1.7F;

// Seeds whose traits differ by less than this look alike: about a tenth in height or in colour.
CONSTANT float twin_traits = 0.05F;

// A stripe goes on into a linked seed that the track network gives more than this.
CONSTANT float least_track_probability = 0.1F;
// A second reflection meets the stripe at no less than this difference in slope.
CONSTANT float least_reflection_slant = 0.2F;

// How far a dark frame may be from the lit one when it has been moved to fit: as shares of its
// change from step to step, of its contrast, and of its change from strip to strip.
CONSTANT float dark_step_slack = 0.5F;
CONSTANT float dark_contrast_slack = 0.1F;
CONSTANT float dark_strip_slack = 0.2F;
// The share of a seed's height that must be left beyond that.
CONSTANT float least_novelty = 0.12F;
// Below this many levels a ridge in the dark frame may be noise.
CONSTANT float faintest_dark_ridge = 8;
// Under a flickering lamp, a ridge of this share of a seed's height in the dark frame explains it.
CONSTANT float flicker_ridge_share = 0.3F;

// A stripe that is wider than this is blurred, so that a grain of speckle is not taken for it.
CONSTANT float speckled_px = 10;
// A hit that the line network gives a lower probability is not passed on to the smoothing network.
CONSTANT float least_line_presence = 0.005F;
// The smoothing network must give a point this much: within a stripe, and at its end.
CONSTANT float least_inner_presence = 0.3F;
CONSTANT float least_end_presence = 0.66F;
// Training counts a false point this many times as much as a missing one, which lowers its odds.
CONSTANT float false_point_cost = 1.6F;
// Errors are larger on cameras and surfaces that training has not seen, by about this factor.
CONSTANT float sigma_margin = 1.25F;
CONSTANT float clipped_sigma_margin = 1.5F;  // Where the core clips.
// Subsampled colour comes with compression, whose rounding moves a straight stripe as a whole.
CONSTANT float subsampled_sigma_px = 0.04F;

// A stripe outside the range gives way to one within it, but not to a far fainter reflection.
CONSTANT float out_of_range_share = 0.25F;
// A runner-up with this share of the winner's score leaves the line ambiguous.
CONSTANT float tie_share = 0.9F;

#undef CONSTANT

#endif
