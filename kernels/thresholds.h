// The detector's main thresholds, and those that several files share. A constant that only one
// function needs stands beside that function, and input_scales.cl has the scales of the networks'
// inputs. A `level` is one unit of an 8-bit channel. Like layout.h, this file is valid both as C++
// and as OpenCL C.
#ifndef RANGELINE_KERNELS_THRESHOLDS_H
#define RANGELINE_KERNELS_THRESHOLDS_H

#ifdef __OPENCL_VERSION__
#define CONSTANT static __constant
#else
#define CONSTANT inline constexpr
#endif

enum {
  MAX_LEVEL = 255,
  // A pixel of this level counts as clipped. It is below MAX_LEVEL because compression blurs the
  // top of the range.
  CLIPPED_LEVEL = 248,
  // From this level, a cell or a blurred pixel probably includes clipped pixels.
  GLARE_LEVEL = 235,
  // This is added to the difference of the lit and the dark frame, so that negative noise is not
  // cut off at 0.
  PEDESTAL_LEVEL = 32,
  // The most steps that are read on a line to each side of a stripe. It bounds a profile's memory.
  MAX_PROFILE_REACH = 160,
  // The most that a dark frame is moved along each axis to match the lit frame.
  MAX_DARK_SHIFT_PX = 16,
  // A link reaches this many strips, so that a track can bridge a short gap in the stripe.
  LINK_STRIPS = 3,
  // The search's tint is laser - other - (other >> WARMTH_SHIFT). The extra eighth is there because
  // lamplight is warm, so a patch that is merely lighter is also a little redder.
  WARMTH_SHIFT = 3,
  // In the search, a ridge of any colour keeps at least its height >> PALE_SHIFT as its response.
  PALE_SHIFT = 4,
};

// Below this chroma, in levels, a pixel's hue is noise: (255, 254, 254) is not red.
CONSTANT float min_pixel_chroma = 12;

// A peak with a lower response is taken for noise, and is not screened.
CONSTANT float min_peak_levels = 1.5F;

// A stripe or a spot that is higher than this may have a white core even if no whole cell of it is
// clipped. It is then called glaring, and its colour is sought in the glow beside the core.
CONSTANT float glaring_height_levels = 150;
CONSTANT float glaring_spot_height_levels = 30;
// A glaring seed whose tint is less than this share of its height is washed out: it has no colour
// for the gate to test.
CONSTANT float washed_out_share = 0.1F;

// A seed that is wider than blob_min_width_px is rejected as a blob, such as a lamp, unless its
// track is at least min_elongation times as long as it is thick.
CONSTANT float blob_min_width_px = 24;
CONSTANT float min_elongation = 1.7F;

// Two seeds look alike if their `appearance` values differ by less than this, which is about a
// tenth in height or in colour.
CONSTANT float max_twin_difference = 0.05F;

// A stripe counts as continuing into a linked seed if the track network gives that seed a higher
// probability than this.
CONSTANT float min_track_probability = 0.1F;
// The frame network is skipped for a seed whose fate is plain (judge.cl). With the shipped weights,
// that changed the decision on none of 500,000 seeds of training pictures and tuning photos. A seed
// is hopeless below this probability from the track network, which is a logit of -9.
CONSTANT float hopeless_probability = 1.2e-4F;
// A seed that is plainly the stripe, and its two linked seeds, have more than this: a logit of 4.
CONSTANT float plain_probability = 0.982F;
// The best seeds of the near strips to each side of it have a mean probability above this.
CONSTANT float plain_support = 0.95F;
// Each value of its appearance is within this of the frame's.
CONSTANT float max_plain_deviation = 0.3F;
// Its odds are multiplied by about this, as the frame network would do.
CONSTANT float plain_odds_gain = 55;
// A second reflection meets the stripe at an angle: their slopes differ by at least this many steps
// per line.
CONSTANT float min_reflection_slope = 0.2F;

// The dark frame never matches the lit one exactly, so a seed must exceed it by a tolerance. The
// tolerance adds up these shares of the dark frame's rise to a neighbouring sample, of its contrast
// with the flanks, and of its rise to a neighbouring strip.
CONSTANT float dark_step_slack = 0.5F;
CONSTANT float dark_contrast_slack = 0.1F;
CONSTANT float dark_strip_slack = 0.2F;
// A seed blinks with the laser if this share of its height is left beyond that tolerance.
CONSTANT float min_unexplained_share = 0.12F;
// A lower ridge in the dark frame may be noise, and explains no seed.
CONSTANT float min_dark_ridge_levels = 8;
// Under a flickering lamp, a ridge in the dark frame explains a seed if it has this share of the
// seed's height.
CONSTANT float flicker_ridge_share = 0.3F;

// The profile of a wider stripe is blurred first, so that a grain of speckle is not taken for the
// stripe's top.
CONSTANT float speckle_blur_width_px = 10;
// A hit's presence is the probability that the stripe is on its line. A hit to which the line
// network gives less than this is not passed on to the smoothing network.
CONSTANT float min_line_presence = 0.005F;
// The presence that the smoothing network must give a point within a stripe, and at a stripe's end.
CONSTANT float min_inner_presence = 0.3F;
CONSTANT float min_end_presence = 0.66F;
// Training counts a false point this many times as much as a missing one, which lowers the odds
// that the network gives. The reported probability is corrected for that.
CONSTANT float false_point_cost = 1.6F;
// Sigmas are multiplied by this, since errors are larger on cameras and surfaces that training has
// not seen.
CONSTANT float sigma_margin = 1.25F;
CONSTANT float clipped_sigma_margin = 1.5F;  // The same factor where the stripe's core clips.
// A frame with subsampled colour has usually been compressed, and the rounding of compression moves
// a straight stripe as a whole by about this much.
CONSTANT float subsampled_sigma_px = 0.04F;

// The score of a stripe outside the user's range is multiplied by this. So it loses to a stripe
// within the range, unless that stripe is far fainter, as a reflection is.
CONSTANT float out_of_range_share = 0.25F;
// A line is ambiguous if its second stripe has more than this share of the best stripe's score.
CONSTANT float tie_share = 0.9F;

#undef CONSTANT

#endif
