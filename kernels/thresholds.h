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
  MOST_REACH = 72,      // The most steps that any stage looks to one side of a stripe.
  CHAIN_REACH = 10,     // The strips that a seed is followed to each side.
  SKEW_LINES = 4,       // To each side, over which the skew of a hit is averaged.
  // Tint is the laser's channel less the other, and less an eighth of that again: lamplight is
  // warm, so a patch that is merely lighter is also a little redder.
  WARMTH_SHIFT = 3,
};

// Below this chroma a pixel's hue is noise: (255, 254, 254) is not red.
CONSTANT float least_pixel_chroma = 12;

// Peaks that are not worth a closer look: in levels, and at the finest scale in roughnesses.
CONSTANT float faintest_peak = 2.5F;
CONSTANT float faintest_fine_peak = 1.5F;

// The other channel's share in the brightness that gives a ridge its shape: as a rule; where colour
// has half the resolution of luma; and where the laser's channel is flat with clipping.
CONSTANT float plain_whiteness = 0.15F;
CONSTANT float subsampled_whiteness = 0.6F;
CONSTANT float clipped_whiteness = 0.8F;

// A ridge that rises this far may have a white core without a whole cell of it being clipped.
CONSTANT float glaring_rise = 150;
CONSTANT float glaring_spot_rise = 30;

// The tint that noise and texture can feign: a floor, so much for each level of roughness, and so
// much for each pixel of width beyond a thin stripe's, levelling off. Mono has only brightness to
// go by, which texture feigns more easily.
CONSTANT float doubt_floor = 1.1F;
CONSTANT float mono_doubt_floor = 3.3F;
CONSTANT float doubt_per_roughness = 2.2F;
CONSTANT float mono_doubt_per_roughness = 4;
CONSTANT float doubt_per_px = 1.6F;
CONSTANT float thin_px = 3;
CONSTANT float doubt_levels_off_px = 12;

// And so much for each level by which a ridge looks like a thing: see thing_doubt().
CONSTANT float doubt_per_outline = 0.5F;
CONSTANT float mono_doubt_per_outline = 1.5F;
CONSTANT float doubt_per_darkening = 0.5F;
CONSTANT float doubt_per_paleness = 0.7F;
CONSTANT float doubt_per_lopsidedness = 0.25F;
// Shading and texture change a surface by this much, with no outline in it.
CONSTANT float shading_levels = 15;
// Below this lead of the laser's channel over the other, a ridge's own colour counts as pale.
CONSTANT float least_lit_tint = 10;

// Brightness adds this share to a ridge's tint, up to doubling it. Compression leaves a thin stripe
// little colour.
CONSTANT float rise_credit = 0.15F;
// Hues this near the edge of the window count for less.
CONSTANT float hue_margin_deg = 20;
// A laser only adds light, while paint takes from the other channel more than this share of what it
// adds. Less than that, a camera's colour matrix, sharpening and compression take too.
CONSTANT float paint_darkening = 0.35F;
// A cable before a dark background takes this little. It is known by what its line goes on as: a
// ridge that takes more than it adds, and at least this share of the cable's tint.
CONSTANT float doubtful_darkening = 0.05F;
CONSTANT float least_paint_share = 0.15F;
// A ridge with less than this share of signal to doubt cannot even carry a chain across its strip.
CONSTANT float faintest_seed = 0.3F;

// A chain is believed from this much evidence on. One clear strip is enough, for a thin pole.
CONSTANT float believed_evidence = 3.5F;
CONSTANT float most_strip_evidence = 4;
// More than this from one side makes a chain no better.
CONSTANT float ample_evidence = 16;
// A stripe is long for its width: beyond this width, each strip counts for less.
CONSTANT float full_evidence_px = 6;
// A pointer has no length to show, so its one or two strips count this many times.
CONSTANT float spot_evidence_factor = 3;

// What a line must show of its seed's height and tint. Less is the blur past a stripe's end.
CONSTANT float least_height_share = 0.2F;
CONSTANT float least_tint_share = 0.1F;
// Short of glare, a laser adds to its own channel at least this share of what it adds to the other.
// A white band between two red ones does not.
CONSTANT float least_laser_share = 0.8F;
// A line must show this many times more of a seed from the strip beside its own.
CONSTANT float lent_seed_demand = 2;
// A hit that stands this many times above the noise needs one neighbour; a fainter one many.
CONSTANT float clear_hit = 4;
CONSTANT float faint_hit_company = 10;
// A run that is shorter than this many widths is a lamp or a diode.
CONSTANT float least_elongation = 1.2F;
// A slanted scan line that passes this near a hit may cross the stripe there.
CONSTANT float crossing_reach_steps = 2.5F;
// A stripe outside the range gives way to one within it, but not to a far fainter reflection.
CONSTANT float out_of_range_share = 0.25F;
// A runner-up with this share of the winner's score leaves the line ambiguous.
CONSTANT float tie_share = 0.9F;

#undef CONSTANT

#endif
