// What the host and the kernels both see. It is valid as C++ and as OpenCL C, and its structs hold
// only 32-bit members, so that both lay them out alike.
//
// The stripe detector works on the frame's columns or on its rows. A `line` is the index of one of
// them and a `step` a position along it. A `strip` is STRIP_LINES neighbouring lines, and a `cell`
// their mean colour at one step.
#ifndef RANGELINE_KERNELS_LAYOUT_H
#define RANGELINE_KERNELS_LAYOUT_H

enum {
  MOST_STEPS = 16384,
  STRIP_LINES = 8,
  TILE_STRIPS = 16,     // Cells are stored by tile, then step, then strip.
  CELL_SCALE = 4,       // A cell holds 10 bits a channel: 8-bit levels times this.
  BAND_STEPS = 16,      // The search sums up each band of a strip in a few values.
  SCALES = 4,           // It looks for ridges about 2, 4, 8 and 16 steps wide.
  STRIP_PEAKS = 16,     // The peaks of a strip that are screened,
  STRIP_SEEDS = 4,      // and how many of them get a careful look.
  LINE_HITS = 2,        // The crossings of a line that are kept for the final choice.
  NEIGHBOUR_LINES = 8,  // To each side, that a hit is compared with.

  LINE_GROUP_ITEMS = 32,  // Small groups spread a few thousand lines over all of a GPU.
  HIT_FIELDS = 12,
  HIT_MARGIN = 3 * STRIP_LINES,  // Lines without hits to each side, for the lanes that look there.
};

// What the search keeps of each band: its best peaks at the two finer and the two broader scales,
// its roughness, its mean light and tint, and its greatest light.
enum { BAND_FINE, BAND_BROAD, BAND_ROUGHNESS, BAND_LIGHT, BAND_TINT, BAND_BRIGHTEST, BAND_VALUES };

enum {
  PACKING_TRIPLES,
  PACKING_GREY8,
  PACKING_GREY16,
  PACKING_PAIRS,
  PACKING_SEMIPLANAR,
  PACKING_PLANAR
};
enum { PEAK_BEST, PEAK_NEAREST, PEAK_FARTHEST };
enum { MODEL_NONE, MODEL_PLANE, MODEL_ANGULAR };
enum {
  STATUS_OK,
  STATUS_NO_LASER,
  STATUS_AMBIGUOUS,
  STATUS_TOO_NEAR,
  STATUS_TOO_FAR,
  STATUS_OUT_OF_HEIGHT,
  STATUS_DROP
};
enum { VIEW_COLOUR, VIEW_GREY, VIEW_MASK, VIEW_RESPONSE };
enum {
  VERDICT_NONE = -1,
  VERDICT_CHOSEN,  // On a seed: it passed every test so far.
  VERDICT_UNLIKELY,
  VERDICT_TOO_FAINT,
  VERDICT_WRONG_WIDTH,
  VERDICT_WRONG_HUE,
  VERDICT_WRONG_SATURATION,
  VERDICT_WRONG_LIGHTNESS,
  VERDICT_UNSUPPORTED,
  VERDICT_OUTRANKED,
  VERDICT_TIED,
  VERDICT_IN_DARK,
  VERDICT_REFLECTION,
};

// Sample (x, y) of a channel is at offset + (y >> y_shift) * stride + (x >> x_shift) * pitch.
struct Channel {
  int offset;
  int stride;
  int pitch;
  int x_shift;
  int y_shift;
};

enum { COLOUR_FRACTION_BITS = 12 };

struct Pixels {
  int width;
  int height;
  int packing;
  int last_word;  // Where the last four bytes start. Negative unless a word holds a whole pixel.

  struct Channel channel[3];
  int to_rgb[3][4];           // Fixed point; the last column is the offset.
  float rgb_by_sample[4][4];  // The same by columns, for single pixels.
};

// A Bayer mosaic.
struct Raw {
  int width;
  int height;
  int offset;
  int stride;
  int pitch;
  int bits;
  int red_corner;  // Its x in bit 0, and its y in bit 1.
};

struct Gate {
  int mono;  // No colour is judged.
  float hue_start_deg;
  float hue_span_deg;
  float palest_hue;  // Below this saturation, any hue passes.
  float saturation_min;
  float saturation_max;
  float lightness_min;
  float lightness_max;
};

struct Geometry {
  int model;
  int fisheye;
  float fx;
  float fy;
  float cx;
  float cy;
  float distortion[8];
  float plane[3];  // normal / distance: its product with a ray (x, y, 1) is 1 / z.
  float bow;  // 1 / z gains this times the square of the 2D cross product of the ray and `plane`.
  float plane_covariance[9];
  float nearer[2];  // The angular model's p is nearer · (u, v) - zero_px.
  float zero_px;
  float switch_px;  // The first fit holds from here on.
  float fit[2][2];
  float fit_covariance[2][4];
  float baseline_m;
  float offset_m;
  float focal_error;  // As a share.
  int within_sheet;   // The range leaves out the offset that the guessed focal length gives.
  float half_side_px;
  float sides_px[8];
  float sides_error_px;
  float horizon;  // The 1 / z, or the angle, that is 2 px from infinity.
  float near_m;
  float far_m;
  float to_robot[3][4];  // Of (x, y, z, 1): forward, left, and the height above the ground.
  int robot_coordinates;
  float drop_below_m;  // A height.
  float height_min_m;
  float height_max_m;
};

struct Box {
  int x0;
  int y0;
  int x1;
  int y1;
};

// How a laser-off frame serves the lit one. The host works it out anew for each.
struct DarkUse {
  int subtracted;  // The two show the same scene. If not, the dark one only strikes out seeds.
  int flickers;    // A lamp flickers, so the gain does not hold for every row.

  float gain[3];       // Brings its red, green and blue to the lit frame's exposure.
  float motion[2][3];  // What is at (x, y) in the lit frame lies motion · (x, y, 1) further on.
};

struct Params {
  struct DarkUse dark;
  struct Pixels pixels;
  struct Pixels dark_pixels;
  struct Gate gate;
  struct Geometry geometry;
  struct Box roi;  // Both corners included.
  int by_rows;
  int lines;
  int steps;
  int strips;      // Rounded up to whole tiles.
  int first_tile;  // Cells outside these tiles and steps are neither written nor read.
  int end_tile;
  int first_step;  // On a band's border.
  int end_step;
  int bands;  // From first_step.
  int scan_lines;
  int every_line;   // The scan lines are the lines, all and in order.
  int second_pass;  // The other direction has filled in the points already.
  int classic;
  int dot;
  int peak;
  int nearer_step;  // +1 if a nearer target lies at a greater step, else -1.
  int has_dark;
  int is_dark;  // These are the parameters with which it is condensed.

  int smoothing_lines;
  int laser_weight[3];   // Sixteenths of R, G and B that make the channel that the laser lights,
  int other_weight[3];   // and the one that it does not.
  float side_weight[3];  // What parts the hues to either side of the laser's; yellow counts less.
  float width_min_px;
  float width_max_px;
  float least_probability;
};

// The steps of a strip at which the stripe can lie, both included.
struct Stretch {
  int first;
  int last;
};

// What a strip is like as a whole, in 8-bit levels.
struct Ambience {
  float light;
  float brightest;
  float tint;
  float most_tint;
  float roughness;
};

// A candidate: a ridge in a strip. Brightness is in 8-bit levels.
struct Seed {
  int verdict;
  float line;  // The middle of the strip, or of a pointer's spot.
  float step;
  float slope;  // Steps per line.
  float width;  // On one line.
  float smear;  // Its width in the cells, where its slant has widened it.
  float height;
  float noise;      // Of one pixel.
  float whiteness;  // The other channel's share in the mix in which it stands out most.
  float added[3];   // The red, green and blue that it adds to its flanks.
  float traits[4];  // Its height, width and colour, to compare with other seeds'.
  int clipped;
  int washed_out;  // It is too bright to show a colour.
  float code[CODE_UNITS];
};

// The seeds that continue one in the strips before and after, or -1. Their misfit is 0 to 1.
struct Link {
  int seed[2];
  float misfit[2];
};

// A seed in the light of those that it is linked to.
struct Track {
  int verdict;
  float hue_deg;
  float lightness;
  float saturation;
  float logit;
  float probability;
  float code[CODE_UNITS];
};

// A seed in the light of the whole frame, and how to look for it on single lines.
struct Belief {
  int verdict;
  float probability;
  float slope;
  int goes_on[2];  // Whether the stripe goes on into the strips before and after.
};

// What training reads of a strip: the inputs of each network, and where its peaks are.
struct Example {
  float peak_steps[STRIP_PEAKS];  // Negative for none.
  float peak_scales[STRIP_PEAKS];
  float screen[SCREEN_INPUTS][STRIP_PEAKS];
  float seed[STRIP_SEEDS][SEED_INPUTS];
  float track[STRIP_SEEDS][TRACK_INPUTS];
  // For the seeds of this strip and of the two beside it. The rough centre follows the inputs.
  float line[3 * STRIP_SEEDS][LINE_INPUTS + 1][STRIP_LINES];
};

// The layout of rangeline::Point.
struct Reading {
  int status_and_clipped;  // A byte each.
  float u_px;
  float v_px;
  float x_m;
  float y_m;
  float z_m;
  float range_m;
  float bearing_rad;
  float sigma_m;
  float intensity;
  float width_px;
  float sigma_px;
  float probability;
};

// A candidate as the inspector shows it.
struct Note {
  int verdict;
  float u_px;
  float v_px;
  float width_px;
  float intensity;
  float probability;
  float hue_deg;
  float lightness;
  float saturation;
  int washed_out;
};

#endif
