// Reading single pixels and cells. A frame of any supported format goes in, and RGB in 8-bit levels
// comes out, with the dark frame subtracted where there is one. This file also converts between (x,
// y) and (line, step); docs/detector.md defines those terms.

typedef __constant struct Params* restrict ParamsPtr;
typedef __global const uchar* restrict Bytes;

typedef __constant struct PixelLayout* LayoutPtr;

// The bytes of the lit frame, and those of the dark (laser-off) frame if there is one.
typedef struct {
  __global const uchar* bytes;
  __global const uchar* dark;
} ShotPixels;

// These two convert a line and a step to (x, y).
static int2 pixel_of(ParamsPtr p, int line, int step) {
  return p->by_rows ? (int2)(step, line) : (int2)(line, step);
}

static float2 position_of(ParamsPtr p, float line, float step) {
  return p->by_rows ? (float2)(step, line) : (float2)(line, step);
}

static int2 clamp_to_frame(ParamsPtr p, int2 at) {
  return clamp(at, (int2)0, (int2)(p->pixels.width - 1, p->pixels.height - 1));
}

static int plane_count(LayoutPtr format) {
  return format->packing == PACKING_PLANAR ? 3 : format->packing == PACKING_SEMIPLANAR ? 2 : 1;
}

// Returns the byte offset of one of a pixel's samples.
static int address_in(LayoutPtr format, int channel, int2 at) {
  __constant struct Channel* c = &format->channel[channel];
  return c->offset + (at.y >> c->y_shift) * c->stride + (at.x >> c->x_shift) * c->pitch;
}

static int address(ParamsPtr p, int channel, int2 at) {
  return address_in(&p->pixels, channel, at);
}

// Returns a pixel's three samples as they are stored, such as Y, U and V.
static int4 samples_at(LayoutPtr format, Bytes bytes, int2 at) {
  return (int4)(bytes[address_in(format, 0, at)], bytes[address_in(format, 1, at)],
                bytes[address_in(format, 2, at)], 0);
}

// A cell is one 32-bit word, with red in the lowest CELL_BITS bits, then green, then blue.
enum {
  CELL_BITS = 10,
  CELL_MASK = (1 << CELL_BITS) - 1,
  GREEN_SHIFT = CELL_BITS,
  BLUE_SHIFT = 2 * CELL_BITS,
};

// PACK_CELL makes a cell from a, b and c, the sums of the three samples over STRIP_LINES pixels.
// `Int` is int or a vector of ints, and `m` is a row of the colour matrix. The extra bit of shift
// turns a sum of eight levels into CELL_SCALE times their mean.
#define CELL_CHANNEL(Int, m, a, b, c)                                        \
  clamp(((a) * (m)[0] + (b) * (m)[1] + (c) * (m)[2] + STRIP_LINES * (m)[3] + \
         (1 << COLOUR_FRACTION_BITS)) >>                                     \
            (COLOUR_FRACTION_BITS + 1),                                      \
        (Int)0, (Int)(MAX_LEVEL * CELL_SCALE))
#define PACK_CELL(Int, p, a, b, c)                                    \
  (CELL_CHANNEL(Int, (p)->pixels.to_rgb[0], a, b, c) |                \
   CELL_CHANNEL(Int, (p)->pixels.to_rgb[1], a, b, c) << GREEN_SHIFT | \
   CELL_CHANNEL(Int, (p)->pixels.to_rgb[2], a, b, c) << BLUE_SHIFT)

static uint cell_from_sums(ParamsPtr p, int4 sums) {
  return PACK_CELL(int, p, sums.x, sums.y, sums.z);
}

// Cells are stored by tile, then step, then strip, so one vector load gets a tile's cells at a
// step.
static int cell_index(ParamsPtr p, int strip, int step) {
  return ((strip / TILE_STRIPS) * p->steps + step) * TILE_STRIPS + strip % TILE_STRIPS;
}

static float4 colour_column(LayoutPtr format, int column) {
  __constant float* weights = format->rgb_by_sample[column];
  return (float4)(weights[0], weights[1], weights[2], weights[3]);
}

INLINE float4 rgb_in(LayoutPtr format, Bytes bytes, int2 at) {
  const float4 s = convert_float4(samples_at(format, bytes, at));
  const float4 rgb = s.x * colour_column(format, 0) + s.y * colour_column(format, 1) +
                     s.z * colour_column(format, 2) + colour_column(format, 3);
  return min(max(rgb, 0.0f), (float)MAX_LEVEL);
}

// Returns a pixel of the lit frame as the camera saw it, in 8-bit levels of RGB.
INLINE float4 lit_rgb_at(ParamsPtr p, Bytes bytes, int2 at) {
  return rgb_in(&p->pixels, bytes, at);
}

static float4 dark_gain(ParamsPtr p) {
  return (float4)(p->dark.gain[0], p->dark.gain[1], p->dark.gain[2], 0);
}

// Returns how many lines (x) and steps (y) further on the dark frame shows what the lit frame shows
// at this position.
static float2 dark_shift(ParamsPtr p, float line, float step) {
  const float2 at = position_of(p, line, step);
  __constant float* x = p->dark.motion[0];
  __constant float* y = p->dark.motion[1];
  const float2 shift = (float2)(x[0] * at.x + x[1] * at.y + x[2], y[0] * at.x + y[1] * at.y + y[2]);
  return min(max(p->by_rows ? shift.yx : shift, -(float)MAX_DARK_SHIFT_PX),
             (float)MAX_DARK_SHIFT_PX);
}

// A position in the dark frame: the nearest line, the step before the position, and the fraction of
// a step that remains.
typedef struct {
  int line;
  int step;
  float fraction;
} DarkPosition;

// Returns the position in the dark frame that matches a pixel of the lit frame.
static DarkPosition dark_position(ParamsPtr p, int line, int step) {
  // The bias makes the shift positive, so that the conversions to int round down.
  const float2 biased = dark_shift(p, line, step) + MAX_DARK_SHIFT_PX;
  const int steps = (int)biased.y;
  return (DarkPosition){line + (int)(biased.x + 0.5f) - MAX_DARK_SHIFT_PX,
                        step + steps - MAX_DARK_SHIFT_PX, biased.y - steps};
}

// Returns `lit`, the RGB of the pixel `at`, less the nearest matching pixel of the dark frame and
// plus PEDESTAL_LEVEL. Returns `lit` unchanged if the dark frame is not subtracted.
INLINE float4 subtract_background(ParamsPtr p, ShotPixels shot, int2 at, float4 lit) {
  if (!p->dark.subtracted) return lit;
  const DarkPosition in_dark =
      p->by_rows ? dark_position(p, at.y, at.x) : dark_position(p, at.x, at.y);
  const int2 nearest =
      clamp_to_frame(p, pixel_of(p, in_dark.line, in_dark.step + (in_dark.fraction > 0.5f)));
  const float4 background =
      min(rgb_in(&p->dark_pixels, shot.dark, nearest) * dark_gain(p), (float)MAX_LEVEL);
  return min(max(lit - background + (float)PEDESTAL_LEVEL, 0.0f), (float)MAX_LEVEL);
}

// Returns a pixel's RGB in 8-bit levels, less the dark frame if that is subtracted.
OUTLINED float4 rgb_at(ParamsPtr p, ShotPixels shot, int2 at) {
  return subtract_background(p, shot, at, lit_rgb_at(p, shot.bytes, at));
}

// The weights of the laser channel, and those of the other channel, add up to this.
enum { CHANNEL_WEIGHT_BITS = 4, CHANNEL_WEIGHT_SUM = 1 << CHANNEL_WEIGHT_BITS };

static int4 integer_weights(__constant int* weights) {
  return (int4)(weights[0], weights[1], weights[2], 0);
}

// Returns Params::laser_weight or other_weight as shares that add up to 1.
static float4 channel_weights(__constant int* weights) {
  return convert_float4(integer_weights(weights)) * (1.0f / CHANNEL_WEIGHT_SUM);
}

static float mix_rgb(float4 rgb, float4 weights) {
  const float4 parts = rgb * weights;
  return parts.x + parts.y + parts.z;
}
