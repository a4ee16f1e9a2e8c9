// The constants and structs that the host shares with the kernels. This file is valid both as C++
// and as OpenCL C, and its structs hold only 32-bit members, so that both languages lay them out
// alike.
//
// The detector searches either the frame's columns or its rows. A `line` is the index of one of
// them, and a `step` is a pixel position along it. docs/detector.md defines these and the other
// terms (strip, cell, peak, seed, link, track, hit) with a picture. A `level` is one unit of an
// 8-bit channel.
#ifndef RANGELINE_KERNELS_LAYOUT_H
#define RANGELINE_KERNELS_LAYOUT_H

enum {
  MAX_STEPS = 16384,    // The longest side of a frame, in pixels.
  STRIP_LINES = 8,      // Adjacent lines that are averaged into one strip.
  TILE_STRIPS = 16,     // Adjacent strips in a tile, which fill the lanes of a CPU's vector.
  CELL_SCALE = 4,       // A cell has 10 bits for each channel, and so holds levels times this.
  BAND_STEPS = 16,      // Steps in a band, the part of a strip that the search summarises.
  SCALES = 4,           // The search looks in the cells for ridges about 2, 4, 8 and 16 steps wide.
  STRIP_PEAKS = 16,     // Peaks of each strip that go to the screening network.
  STRIP_SEEDS = 4,      // Peaks of each strip that can become seeds.
  LINE_HITS = 2,        // Hits of each line that are kept for the final choice.
  NEIGHBOUR_LINES = 8,  // Lines to each side that a hit is smoothed with.

  // Work-items in a group of most of a GPU's kernels. Small groups spread a frame's few thousand
  // lines or few hundred seeds over all of the GPU.
  GROUP_ITEMS = 32,
  // The host divides a GPU's work and sizes its memory by these.
  TEAM_SEEDS = 8,     // The most seeds that a team takes (network_narrow.cl).
  GROUP_STRIPS = 8,   // The most strips that a work-group searches (search_narrow.cl).
  GROUP_BANDS = 128,  // The most bands that it searches at once.
  HALO_STEPS = 32,    // The steps that the search reads beyond each end of those bands.
  SUMS_GAP = 2,       // Unused values between the pair sums of two strips.
  PEAK_CLASSES = 3,   // Classes of width, each with its own quota of peaks (peaks.cl).
  PEAK_VALUES = 5,    // Values of 32 bits in a Peak (screen.cl).
  // Steps that one of a CPU's work-items condenses, where lines are rows.
  SPAN_STEPS = 32 * BAND_STEPS,
  HIT_FIELDS = 12,  // Floats in a Hit (hits.cl).
  // Lines of padding at each end of the hit buffer, so that reading a hit's neighbours needs no
  // bounds check.
  HIT_MARGIN = 3 * STRIP_LINES,
};

// The values that the search stores for each band of a strip. search.cl defines light and tint.
enum {
  BAND_FINE,       // The best peak at the two finer scales.
  BAND_BROAD,      // The best peak at the two broader scales.
  BAND_ROUGHNESS,  // The noise and fine texture in the tint.
  BAND_LIGHT,      // The mean light.
  BAND_TINT,       // The mean tint.
  BAND_BRIGHTEST,  // The greatest light.
  BAND_VALUES
};

// How a frame's samples are arranged in memory.
enum {
  PACKING_TRIPLES,  // RGB or BGR.
  PACKING_GREY8,
  PACKING_GREY16,      // The low and the high byte count as two samples.
  PACKING_PAIRS,       // YUYV or UYVY.
  PACKING_SEMIPLANAR,  // NV12.
  PACKING_PLANAR       // A plane for each sample, as in YUV 4:2:0, 4:2:2 and 4:4:4.
};
// Which of several stripes on a line is reported. The order is that of rangeline::Peak.
enum { PEAK_BEST, PEAK_NEAREST, PEAK_FARTHEST };
// How pixels become metres: not at all, by the laser's plane, or by the angular model.
enum { MODEL_NONE, MODEL_PLANE, MODEL_ANGULAR };
// The status of an output point. The order is that of rangeline::Status.
enum {
  STATUS_OK,
  STATUS_NO_LASER,
  STATUS_AMBIGUOUS,
  STATUS_TOO_NEAR,
  STATUS_TOO_FAR,
  STATUS_OUT_OF_HEIGHT,
  STATUS_DROP
};
// The pictures that the inspector can draw (inspect.cl).
enum { VIEW_COLOUR, VIEW_GREY, VIEW_MASK, VIEW_RESPONSE };
enum { RENDER_BLOCK_PX = 8 };  // The side of the square that a work-item of `render` draws.
// What became of a candidate. The order is that of the inspector's Verdict.
enum {
  VERDICT_NONE = -1,  // This entry of the buffer holds no candidate.
  VERDICT_CHOSEN,     // It has passed every test so far.
  VERDICT_UNLIKELY,   // A network gave it too low a probability.
  VERDICT_TOO_FAINT,  // The seed was accepted, but this line has no hit for it.
  VERDICT_WRONG_WIDTH,
  VERDICT_WRONG_HUE,
  VERDICT_WRONG_SATURATION,
  VERDICT_WRONG_LIGHTNESS,
  VERDICT_UNSUPPORTED,  // The neighbouring lines or strips do not continue it.
  VERDICT_OUTRANKED,    // Another stripe on the line was reported instead.
  VERDICT_TIED,         // Another stripe on the line scored about as much.
  VERDICT_IN_DARK,      // It also shows with the laser off.
  VERDICT_REFLECTION,   // It is a second reflection of another stripe.
};

// Where one channel lies in a frame's buffer. The sample for pixel (x, y) is the byte at
// offset + (y >> y_shift) * stride + (x >> x_shift) * pitch.
struct Channel {
  int offset;
  int stride;
  int pitch;
  int x_shift;
  int y_shift;
};

enum { COLOUR_FRACTION_BITS = 12 };

// How to read a frame's three samples for each pixel, and how to convert them to RGB.
struct PixelLayout {
  int width;
  int height;
  int size_bytes;  // From one frame of a batch to the next.
  int packing;
  // The offset of the frame's last four bytes. It is negative for a frame with several planes,
  // whose pixels cannot be read with one 32-bit load each.
  int last_word;

  struct Channel channel[3];
  // The matrix from samples to RGB, in fixed point with COLOUR_FRACTION_BITS. Its last column is
  // the offset.
  int to_rgb[3][4];
  float rgb_by_sample[4][4];  // The same matrix, transposed and in floating point.
};

// Where the samples of a raw Bayer mosaic lie in its buffer. Offset, stride and pitch are in bytes.
struct BayerLayout {
  int width;
  int height;
  int size_bytes;  // From one frame of a batch to the next.
  int offset;
  int stride;
  int pitch;
  int bits;        // Significant bits in a sample, from 8 to 16.
  int red_corner;  // Where red lies in each 2 by 2 square: x in bit 0, and y in bit 1.
};

// The user's limits on the stripe's hue, lightness and saturation.
struct Gate {
  int mono;  // The frame or the laser has no colour, so only lightness is tested.
  float hue_start_deg;
  float hue_span_deg;
  float hue_test_min_saturation;  // Below this saturation, any hue passes.
  float saturation_min;
  float saturation_max;
  float lightness_min;
  float lightness_max;
};

// The calibration, and the limits on range and height. rangeline/rig.hpp defines the models.
struct Geometry {
  int model;

  // The lens, with OpenCV's coefficients: k1, k2, p1, p2, k3, k4, k5, k6, or k1 to k4 of a fisheye.
  int fisheye;
  float fx;
  float fy;
  float cx;
  float cy;
  float distortion[8];

  // The laser plane's normal over its distance. The dot product with a ray (x, y, 1) is 1 / z.
  float plane[3];
  // For a laser line that is curved, 1 / z gains `bow` times the square of the 2D cross product of
  // the ray and `plane`.
  float bow;
  float plane_covariance[9];

  // The angular model. A pixel (u, v) has the displacement p = nearer · (u, v) - zero_px, and the
  // angle fit[i][0] * p + fit[i][1].
  float nearer[2];
  float zero_px;
  float switch_px;  // fit[0] holds from this p upwards, and fit[1] below it.
  float fit[2][2];
  float fit_covariance[2][4];
  float baseline_m;
  float offset_m;
  float focal_error;  // The relative standard deviation of a focal length that was guessed.
  // Whether the range leaves out the ray's offset across the stripe. It then depends less on a
  // guessed focal length.
  int range_in_laser_plane;
  float half_side_px;    // Half the frame's size along the stripe.
  float sides_px[8];     // The polynomial that corrects p for the stripe's slant and bend.
  float sides_error_px;  // The standard deviation of that correction at the frame's edges.

  // The 1 / z, or with the angular model the angle, of a point that lies 2 px short of infinity. A
  // point with less is too far.
  float horizon;
  float near_m;
  float far_m;
  // Maps a point (x, y, z, 1) of the camera's frame to forward, left, and height above the ground.
  float to_robot[3][4];
  int robot_coordinates;  // Whether points are reported in the robot's frame.
  float drop_below_m;     // A point at this height or lower is reported as a drop.
  float height_min_m;
  float height_max_m;
};

// Two pixels: the corners of a rectangle, or the ends of a segment.
struct Box {
  int x0;
  int y0;
  int x1;
  int y1;
};

// How to match the dark (laser-off) frame to the lit one. The host fits this for every shot.
struct DarkCorrection {
  // Whether the frames are alike enough for the dark one to be subtracted. If not, it is used only
  // to reject seeds.
  int subtracted;
  int flickers;  // A lamp flickers, so the gain does not hold for every row.

  float gain[3];  // Scales the dark frame's red, green and blue to the lit frame's exposure.
  // What is at (x, y) in the lit frame is at (x, y) + motion · (x, y, 1) in the dark frame.
  float motion[2][3];
};

// All the settings of one search. Most kernels take this as their first argument, `p`.
struct Params {
  struct DarkCorrection dark;
  struct PixelLayout pixels;
  struct PixelLayout dark_pixels;
  struct Gate gate;
  struct Geometry geometry;
  struct Box roi;  // The region of interest, with both corners included.
  int by_rows;     // Whether lines are rows, for a vertical stripe. Otherwise they are columns.
  int lines;
  int steps;
  int strips;  // Rounded up to whole tiles.
  // The tiles and steps that are searched. Cells outside them are neither written nor read.
  int first_tile;
  int end_tile;
  int first_step;  // A multiple of BAND_STEPS.
  int end_step;
  int bands;        // The number of bands from first_step to end_step.
  int scan_lines;   // The number of scan lines that the user asked for, and so of output points.
  int every_line;   // Whether those scan lines are exactly the searched lines, in order.
  int second_pass;  // Whether a search in the other direction has already written the points.
  int classic;      // Whether the textbook detector of classic.cl is used.
  int dot;          // Whether the laser is a pointer, which makes a spot and not a stripe.
  int peak;         // PEAK_BEST, PEAK_NEAREST or PEAK_FARTHEST.
  int nearer_step;  // +1 if a nearer target appears at a greater step, and otherwise -1.
  // Whether other lasers are on in the frame. Each scan line then gives its two best candidates,
  // and the host decides whose they are.
  int reports_runner_up;
  int stripes_may_cross;  // Whether one of those lasers has a stripe that may cross this one.
  int has_dark;
  int is_dark;  // Set in the copy of the parameters with which the dark frame is condensed.
  // Whether each work-item of a CPU's `describe` first condenses its own tile. It can then read no
  // other tile's cells.
  int describe_condenses;

  int smoothing_lines;  // How many of the NEIGHBOUR_LINES to each side may move a centre.
  // The kernels see colour as three mixes of R, G and B. The "laser channel" is the mix that the
  // laser lights, and the "other channel" is the mix that it leaves dark; their weights are in
  // sixteenths. The "side channel" tells to which side of the laser's hue a colour leans, and is
  // lower on the side of yellow.
  int laser_weight[3];
  int other_weight[3];
  float side_weight[3];
  float width_min_px;
  float width_max_px;
  float min_probability;  // A seed is accepted from this probability upwards.
};

// The steps of a strip at which the stripe can lie, with both ends included. The range is empty if
// `first` is greater than `last`.
struct StepRange {
  int first;
  int last;
};

// The light and the tint (search.cl) of a whole strip, in levels.
struct StripStatistics {
  float light;      // The mean.
  float brightest;  // The greatest light.
  float tint;       // The mean.
  float max_tint;   // The greatest mean of a band.
  float roughness;  // The mean size of the noise and fine texture in the tint.
};

// A ridge in a strip that may be the laser. Brightness is in levels, and widths are full widths at
// half height, in steps. Strip s has the STRIP_SEEDS entries from s * STRIP_SEEDS.
struct Seed {
  int verdict;
  float line;  // The middle of the strip, or of a pointer's spot.
  float step;
  float slope;           // In steps per line.
  float width;           // On a single line.
  float averaged_width;  // In the cells, where averaging has widened a slanted stripe.
  float height;          // Above the baseline between its flanks.
  float noise;           // An estimate of one pixel's noise nearby.
  float whiteness;       // The other channel's share in the mix in which the ridge stands out most.
  float added[3];        // The red, green and blue that the ridge adds to its flanks.
  // Its height, width, tint and side channel, each mapped to between -2 and 2, for comparing it
  // with other seeds.
  float appearance[4];
  int clipped;                       // Whether the laser channel reaches GLARE_LEVEL.
  int washed_out;                    // Whether it is too bright to show a colour.
  float embedding[EMBEDDING_UNITS];  // The seed network's output.
};

// A seed's links to earlier strips (index 0) and to later strips (index 1). They may be unset if
// the seed failed the screening network.
struct Link {
  int seed[2];      // The index of the seed that continues this one, or -1.
  float misfit[2];  // From 0 for a perfect continuation to 1 for none.
};

// What the colour gate and the track network make of one seed, given the seeds along its track.
struct Track {
  int verdict;
  float hue_deg;  // This and the next two are the colour of the added light, as it was gated.
  float lightness;
  float saturation;
  float logit;
  float probability;
  float embedding[EMBEDDING_UNITS];  // The last hidden layer of the track network.
};

// The final verdict on a seed, and what locate.cl needs to find its stripe on single lines.
struct SeedDecision {
  int verdict;  // VERDICT_CHOSEN if the seed is accepted as the laser.
  float probability;
  float slope;       // In steps per line, refined along the track.
  int continues[2];  // Whether the stripe continues into the previous and into the next strip.
};

// The networks' inputs for one strip, which the kernels store for training.
struct TrainingInputs {
  float peak_steps[STRIP_PEAKS];  // Negative where there is no peak.
  float peak_scales[STRIP_PEAKS];
  float screen[SCREEN_INPUTS][STRIP_PEAKS];
  float seed[STRIP_SEEDS][SEED_INPUTS];
  float track[STRIP_SEEDS][TRACK_INPUTS];
  // The line network's inputs, followed by the rough centre, for each seed of this strip and of the
  // two strips beside it.
  float line[3 * STRIP_SEEDS][LINE_INPUTS + 1][STRIP_LINES];
};

// The result for one scan line. It has the layout of rangeline::Point, which defines the fields.
struct OutputPoint {
  int status_and_clipped;  // The status is in the lowest byte, and `clipped` in the next.
                           // In a runner-up, the third byte is 1 if it ties with the best.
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

// A candidate on a scan line and the reason for its fate, as the inspector shows them.
struct CandidateReport {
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
