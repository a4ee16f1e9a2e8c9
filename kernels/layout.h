// What the host and the kernels both see. It is valid as C++ and as OpenCL C, and its structs hold
// only 32-bit members, so that both lay them out alike.
//
// The stripe detector works on the frame's columns or on its rows. A `line` is the index of one of
// them and a `step` a position along it. A `strip` is STRIP_LINES neighbouring lines, and a `cell`
// their mean colour at one step.
#ifndef RANGELINE_KERNELS_LAYOUT_H
#define RANGELINE_KERNELS_LAYOUT_H

enum {
  STRIP_LINES = 8,
  TILE_STRIPS = 16,         // Cells are stored by tile, then step, then strip.
  CELL_SCALE = 4,           // A cell holds 10 bits a channel: 8-bit levels times this.
  BAND_STEPS = 16,          // The coarse search keeps one peak for each band of a strip.
  SCALES = 4,               // It looks for ridges about 2, 4, 8 and 16 steps wide.
  STRIP_SEEDS = 4,          // The peaks of a strip that get a careful look.
  LINE_HITS = 2,            // The crossings of a line that are kept for the final choice.
  NEIGHBOUR_LINES = 8,      // To each side, that a hit is compared with.
  STRIP_GROUP_ITEMS = 128,  // How many work-items share a strip on a GPU.
  LINE_GROUP_ITEMS = 32,    // Small groups spread a few thousand lines over all of a GPU.
  WIDE_SEARCH_BANDS = 16,   // How many bands one work-item searches on a CPU.
};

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
  STATUS_OUT_OF_HEIGHT
};
enum { VIEW_COLOUR, VIEW_GREY, VIEW_MASK, VIEW_RESPONSE };
enum {
  VERDICT_NONE = -1,
  VERDICT_CHOSEN,  // On a seed: it passed every test so far.
  VERDICT_TOO_FAINT,
  VERDICT_WRONG_WIDTH,
  VERDICT_WRONG_HUE,
  VERDICT_WRONG_SATURATION,
  VERDICT_WRONG_LIGHTNESS,
  VERDICT_DARKENS,
  VERDICT_UNSUPPORTED,
  VERDICT_OUTRANKED,
  VERDICT_TIED,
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

  struct Channel channel[3];
  int to_rgb[3][4];           // Fixed point; the last column is the offset.
  float rgb_by_sample[4][4];  // The same by columns, for single pixels.
};

struct Gate {
  int mono;  // No colour is judged.
  float hue_start_deg;
  float hue_span_deg;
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
  float plane_covariance[9];
  float nearer[2];  // The angular model's p is nearer · (u, v) - zero_px.
  float zero_px;
  float switch_px;  // The first fit holds from here on.
  float fit[2][2];
  float fit_covariance[2][4];
  float baseline_m;
  float offset_m;
  float horizon;  // The 1 / z, or the angle, that is 2 px from infinity.
  float near_m;
  float far_m;
  float up[4];  // Height above the ground is up · (x, y, z, 1).
  float height_min_m;
  float height_max_m;
};

struct Box {
  int x0;
  int y0;
  int x1;
  int y1;
};

struct Params {
  struct Pixels pixels;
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
  int second_pass;  // The other direction has filled in the points already.
  int classic;
  int dot;
  int peak;
  int nearer_step;  // +1 if a nearer target lies at a greater step, else -1.
  int has_background;
  int search_condenses;  // On a GPU, in place of a launch of condense().
  int smoothing_lines;
  int laser_weight[3];  // Sixteenths of R, G and B that make the channel that the laser lights,
  int other_weight[3];  // and the one that it does not.
  float width_min_px;
  float width_max_px;
  float sensitivity;
};

// The steps of a strip at which the stripe can lie, both included.
struct Stretch {
  int first;
  int last;
};

// A ridge in a strip's cells. Brightness is in 8-bit levels.
struct Seed {
  int verdict;
  float step;
  float width;
  float height;
  float noise;   // Of one pixel.
  float signal;  // What speaks for a laser,
  float doubt;   // and what noise and texture might feign.
  float tint;  // How much more the ridge adds to the laser's channel than a lighter surface would.
  float whiteness;  // The other channel's share in the brightness that gives the ridge its shape.
  int clipped;
  float hue_deg;
  float lightness;
  float saturation;
  int darkens;  // It takes a little from the other channel, though too little to be paint for sure.
};

// What a seed's neighbours along the stripe make of it.
struct Chain {
  int verdict;
  float score;  // 0 if the seed is not believed.
  float slope;  // Steps per line.
  int strips;
};

// Where a stripe crosses one line. Its step is kept apart, for vector loads by its neighbours.
struct Hit {
  float score;
  float slope;
  float height;
  float width;
  float sigma;    // Of the step.
  float lean;     // How much the background rises across it, as a share of its height.
  float skew;     // From the middle of its half-height points to its centre.
  float clarity;  // Height over noise.
  int clipped;
  int chain_strips;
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
};

// A candidate as the inspector shows it.
struct Note {
  int verdict;
  float u_px;
  float v_px;
  float width_px;
  float intensity;
  float hue_deg;
  float lightness;
  float saturation;
};

#endif
