// Reading pixels and cells.

typedef __constant struct Params* restrict Setup;
typedef __global const uchar* restrict Bytes;

typedef __constant struct Pixels* Format;

// The frame, and the laser-off frame if there is one.
typedef struct {
  __global const uchar* bytes;
  __global const uchar* dark;
} Picture;

static int2 pixel_of(Setup p, int line, int step) {
  return p->by_rows ? (int2)(step, line) : (int2)(line, step);
}

static float2 place_of(Setup p, float line, float step) {
  return p->by_rows ? (float2)(step, line) : (float2)(line, step);
}

static int2 within_frame(Setup p, int2 at) {
  return clamp(at, (int2)0, (int2)(p->pixels.width - 1, p->pixels.height - 1));
}

static int address_in(Format format, int channel, int2 at) {
  __constant struct Channel* c = &format->channel[channel];
  return c->offset + (at.y >> c->y_shift) * c->stride + (at.x >> c->x_shift) * c->pitch;
}

static int address(Setup p, int channel, int2 at) { return address_in(&p->pixels, channel, at); }

// A pixel's three samples as they are stored.
static int4 samples_at(Format format, Bytes bytes, int2 at) {
  return (int4)(bytes[address_in(format, 0, at)], bytes[address_in(format, 1, at)],
                bytes[address_in(format, 2, at)], 0);
}

// A cell from the sums of STRIP_LINES pixels' samples, for Int a scalar or a vector type.
#define CELL_CHANNEL(Int, m, a, b, c)                                        \
  clamp(((a) * (m)[0] + (b) * (m)[1] + (c) * (m)[2] + STRIP_LINES * (m)[3] + \
         (1 << COLOUR_FRACTION_BITS)) >>                                     \
            (COLOUR_FRACTION_BITS + 1),                                      \
        (Int)0, (Int)(255 * CELL_SCALE))
#define PACK_CELL(Int, p, a, b, c)                           \
  (CELL_CHANNEL(Int, (p)->pixels.to_rgb[0], a, b, c) |       \
   CELL_CHANNEL(Int, (p)->pixels.to_rgb[1], a, b, c) << 10 | \
   CELL_CHANNEL(Int, (p)->pixels.to_rgb[2], a, b, c) << 20)

static uint cell_from_sums(Setup p, int4 sums) { return PACK_CELL(int, p, sums.x, sums.y, sums.z); }

// RGB in 8-bit levels.
static float4 unpack_cell(uint cell) {
  const int4 channels = (int4)(cell, cell >> 10, cell >> 20, 0) & 1023;
  return convert_float4(channels) * (1.0f / CELL_SCALE);
}

static int cell_index(Setup p, int strip, int step) {
  return ((strip / TILE_STRIPS) * p->steps + step) * TILE_STRIPS + strip % TILE_STRIPS;
}

static float4 colour_column(Format format, int column) {
  __constant float* weights = format->rgb_by_sample[column];
  return (float4)(weights[0], weights[1], weights[2], weights[3]);
}

INLINE float4 rgb_in(Format format, Bytes bytes, int2 at) {
  const float4 s = convert_float4(samples_at(format, bytes, at));
  const float4 rgb = s.x * colour_column(format, 0) + s.y * colour_column(format, 1) +
                     s.z * colour_column(format, 2) + colour_column(format, 3);
  return min(max(rgb, 0.0f), 255.0f);
}

// RGB in 8-bit levels, as the camera saw it.
INLINE float4 seen_at(Setup p, Bytes bytes, int2 at) { return rgb_in(&p->pixels, bytes, at); }

static float4 dark_gain(Setup p) {
  return (float4)(p->dark.gain[0], p->dark.gain[1], p->dark.gain[2], 0);
}

// How many lines and steps further on a place of the lit frame lies in the dark one.
static float2 dark_shift(Setup p, float line, float step) {
  const float2 at = place_of(p, line, step);
  __constant float* x = p->dark.motion[0];
  __constant float* y = p->dark.motion[1];
  const float2 shift = (float2)(x[0] * at.x + x[1] * at.y + x[2], y[0] * at.x + y[1] * at.y + y[2]);
  return min(max(p->by_rows ? shift.yx : shift, -(float)MOST_SHIFT), (float)MOST_SHIFT);
}

// The dark frame's place for one of the lit frame: the nearest line, the step before, and how far
// beyond that step.
typedef struct {
  int line;
  int step;
  float beyond;
} DarkPlace;

static DarkPlace dark_place(Setup p, int line, int step) {
  const float2 lifted = dark_shift(p, line, step) + MOST_SHIFT;
  const int steps = (int)lifted.y;
  return (DarkPlace){line + (int)(lifted.x + 0.5f) - MOST_SHIFT, step + steps - MOST_SHIFT,
                     lifted.y - steps};
}

INLINE float4 less_background(Setup p, Picture picture, int2 at, float4 seen) {
  if (!p->dark.subtracted) return seen;
  const DarkPlace there = p->by_rows ? dark_place(p, at.y, at.x) : dark_place(p, at.x, at.y);
  const int2 nearest = within_frame(p, pixel_of(p, there.line, there.step + (there.beyond > 0.5f)));
  const float4 behind = min(rgb_in(&p->dark_pixels, picture.dark, nearest) * dark_gain(p), 255.0f);
  return min(max(seen - behind + (float)PEDESTAL_LEVEL, 0.0f), 255.0f);
}

// RGB in 8-bit levels, less the background if there is one.
INLINE float4 rgb_at(Setup p, Picture picture, int2 at) {
  return less_background(p, picture, at, seen_at(p, picture.bytes, at));
}

static int4 weights_of(__constant int* weights) {
  return (int4)(weights[0], weights[1], weights[2], 0);
}
static float4 sixteenths(__constant int* weights) {
  return convert_float4(weights_of(weights)) * (1.0f / 16);
}

static float weigh(float4 rgb, float4 weights) {
  const float4 parts = rgb * weights;
  return parts.x + parts.y + parts.z;
}

// Rises from 0 at `from` to 1 at `to`.
static float ramp(float value, float from, float to) {
  return min(max((value - from) / (to - from), 0.0f), 1.0f);
}

// The nearest whole number to a position that is not far below 0.
static int nearest_int(float position) { return (int)(position + 1024.5f) - 1024; }

static int16 nearest_ints(float16 positions) { return convert_int16(positions + 1024.5f) - 1024; }

// Oclgrind misreads a scalar that is passed beside a vector of integers.
INLINE int16 clamped(int16 values, int least, int most) {
  return min(max(values, (int16)least), (int16)most);
}

INLINE float total(float16 v) {
  const float8 eight = v.lo + v.hi;
  const float4 four = eight.lo + eight.hi;
  const float2 two = four.lo + four.hi;
  return two.x + two.y;
}

INLINE float greatest(float16 v) {
  const float8 eight = max(v.lo, v.hi);
  const float4 four = max(eight.lo, eight.hi);
  const float2 two = max(four.lo, four.hi);
  return max(two.x, two.y);
}

// The first of `values` that is `value`, or the last.
INLINE int place_of_value(float16 values, float value) {
  const float16 places = convert_float16(ROW_PLACES);
  return (int)-greatest(values == value ? -places : -15);
}
