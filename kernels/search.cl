// The coarse search. It takes a strip's cells, and gives the strongest ridge in each band of 16
// steps, along with the band's statistics. It runs a ridge filter over a pyramid of four scales, in
// 16-bit integers and without branches, so that a CPU filters a tile's strips at once. It only
// proposes peaks, which the networks then classify; docs/detector.md defines the terms.

typedef SHARED const StripShorts* PairSums;

// The filter works on pair sums: pair i is the sum of samples i and i + 1. It compares a pair with
// its two flanks, which lie FLANK pairs before and after it. At scale 0 a sample is a cell, and a
// sample of each further scale is the mean of two samples of the scale before.
#define FLANK 3
STATIC_ASSERT(halo_covers_the_coarsest_flank, HALO_STEPS == ((FLANK + 1) << (SCALES - 1)));

// A peak is packed into a short, so that comparing two shorts compares their responses. From the
// top it holds the response, one bit that marks the broader of two scales, and the peak's offset in
// steps within its band.
#define OFFSET_BITS 4
#define PEAK_BITS (OFFSET_BITS + 1)

typedef __global const short* BandValues;

// Returns where one of a band's BAND_VALUES is stored. A tile's strips are adjacent, as for cells.
static int band_index(ParamsPtr p, int value, int band, int strip) {
  return ((strip / TILE_STRIPS * p->bands + band) * BAND_VALUES + value) * TILE_STRIPS +
         strip % TILE_STRIPS;
}

static StripShorts min_shorts(StripShorts a, StripShorts b) { return a < b ? a : b; }
static StripShorts max_shorts(StripShorts a, StripShorts b) { return a > b ? a : b; }
static StripShorts abs_shorts(StripShorts a) { return max_shorts(a, -a); }

// A value with its neighbours on both sides, such as a pair sum with its flanks.
typedef struct {
  StripShorts before;
  StripShorts here;
  StripShorts after;
} Triple;

INLINE Triple triple_at(PairSums pairs, int i) {
  return (Triple){pairs[i - FLANK], pairs[i], pairs[i + FLANK]};
}

// Returns twice the height of the middle value above the mean of its flanks.
INLINE StripShorts curvature(Triple t) { return t.here + t.here - t.before - t.after; }
INLINE StripShorts rise_above_flanks(Triple t) { return t.here - max_shorts(t.before, t.after); }

// The ridge filter. Its result is about the ridge's height in levels times CELL_SCALE.
//
// A stripe is brighter than its flanks, and also has more of the laser's colour, so the response is
// the lesser of the two rises. There are exceptions for colour:
// - A ridge that is nearly clipped needs no colour.
// - A white ridge counts with its rise >> `white_shift`.
// - A ridge of the wrong colour keeps a small share, since a colour cast can tint a white core.
// - On a nearly white surface the laser cannot add brightness, and shows only in what the camera
//   takes from the other channels. There half the rise in tint counts by itself.
INLINE StripShorts ridge_response(Triple light, Triple tint, short white_shift) {
  enum {
    PAIR_SCALE = 2 * CELL_SCALE,          // A pair sum holds levels times this.
    COLOURLESS_LEVEL = GLARE_LEVEL - 24,  // From here up, brightness makes up for missing colour.
    WHITE_SURFACE_LEVEL = 150,            // From here up, tint makes up for missing brightness.
  };
  const StripShorts raised = rise_above_flanks(light);
  const StripShorts tinted = rise_above_flanks(tint);
  // This averages the heights above the flanks' mean and above the higher flank. Unequal flanks,
  // which are the sign of an edge, therefore lower it. Each of the two terms is four times its
  // height, hence the division by 8.
  const StripShorts brighter = (curvature(light) + (raised << 1)) >> 3;
  const StripShorts clipped =
      (light.here - (StripShorts)(PAIR_SCALE * COLOURLESS_LEVEL)) * (StripShorts)2;
  const StripShorts coloured = max_shorts(tinted + (raised >> white_shift), brighter >> PALE_SHIFT);
  const StripShorts response = min_shorts(brighter, max_shorts(coloured, clipped));
  return max_shorts(
      response,
      min_shorts(tinted >> 2, light.here - (StripShorts)(PAIR_SCALE * WHITE_SURFACE_LEVEL)));
}

// A white ridge counts for more with a pointer, whose spot is often white throughout.
enum { SPOT_WHITE_SHIFT = 1, STRIPE_WHITE_SHIFT = 4 };
static short white_shift_of(ParamsPtr p) { return p->dot ? SPOT_WHITE_SHIFT : STRIPE_WHITE_SHIFT; }

// Two scales compete for one peak in each band. Clutter grows with scale, so the broader scale
// loses a quarter of its response, or clutter would displace a thin stripe. A response is never
// below -MAX_LEVEL * CELL_SCALE, so a negative one also fits, and loses to the empty peak of 0.
static StripShorts pack_peak(StripShorts response, int scale, int offset) {
  enum { BROADER_PENALTY_SHIFT = 2 };
  const StripShorts preferred =
      scale % 2 == 0 ? response : response - (response >> BROADER_PENALTY_SHIFT);
  return (StripShorts)(preferred * (StripShorts)(1 << PEAK_BITS)) |
         (StripShorts)((scale % 2) << OFFSET_BITS | offset);
}

static StripShorts mix_channels(StripShorts r, StripShorts g, StripShorts b, int4 weights) {
  return (StripShorts)(r * (short)weights.x + g * (short)weights.y + b * (short)weights.z) >>
         CHANNEL_WEIGHT_BITS;
}

// The two signals that the search filters, in levels times CELL_SCALE. Light is brightness, mostly
// of the laser channel. Tint is how far the laser channel exceeds the other channel, or in mono
// just the brightness.
typedef struct {
  StripShorts light;
  StripShorts tint;
} LightAndTint;

// A cell is split into two halves of 16 bits, so that the rest can be done in shorts. The split
// runs through the middle of green.
enum { HALF_CELL_BITS = 16, LOW_GREEN_BITS = HALF_CELL_BITS - GREEN_SHIFT };
typedef struct {
  StripShorts low;
  StripShorts high;
} CellHalves;

#if WIDE
// Narrowing a vector of ints in order takes many shuffles. So the search keeps strips n and n + 8
// in the two halves of the nth int, and only restores the order when it stores a result.
INLINE CellHalves load_cell_halves(__global const uint* cells) {
  const uint16 all = *(__global const uint16*)cells;
  return (CellHalves){as_short16((all.lo & 0xffff) | all.hi << HALF_CELL_BITS),
                      as_short16(all.lo >> HALF_CELL_BITS | (all.hi & 0xffff0000))};
}

INLINE void store_searched(StripShorts values, __global short* to) {
#ifdef __ENDIAN_LITTLE__
  STORE_STRIPS((short16)(values.even, values.odd), to);
#else
  STORE_STRIPS((short16)(values.odd, values.even), to);
#endif
}
#else
INLINE CellHalves load_cell_halves(__global const uint* cells) {
  return (CellHalves){as_short((ushort)*cells), *cells >> HALF_CELL_BITS};
}

INLINE void store_searched(short value, __global short* to) { *to = value; }
#endif

INLINE LightAndTint light_and_tint_of(ParamsPtr p, __global const uint* cells) {
  const CellHalves cell = load_cell_halves(cells);
  const StripShorts low_green = cell.low >> GREEN_SHIFT & (StripShorts)((1 << LOW_GREEN_BITS) - 1);
  const StripShorts r = cell.low & (StripShorts)CELL_MASK;
  const StripShorts g = (low_green | cell.high << LOW_GREEN_BITS) & (StripShorts)CELL_MASK;
  const StripShorts b = cell.high >> (BLUE_SHIFT - HALF_CELL_BITS);
  const StripShorts laser = mix_channels(r, g, b, integer_weights(p->laser_weight));
  const StripShorts other = mix_channels(r, g, b, integer_weights(p->other_weight));
  // Light takes a quarter from the other channel, which still shows the stripe's core where the
  // laser channel clips.
  enum { OTHER_SHARE_SHIFT = 2 };
  // The other channel is masked in mono, since a choice would become a branch in the hottest loop.
  const StripShorts in_colour = (short)(p->gate.mono - 1);
  return (LightAndTint){laser + ((other - laser) >> OTHER_SHARE_SHIFT),
                        laser - ((other + (other >> WARMTH_SHIFT)) & in_colour)};
}

#if !WIDE
// Beyond the searched steps, this repeats the first or the last cell.
INLINE LightAndTint light_and_tint_at(ParamsPtr p, __global const uint* strip_cells, int step) {
  return light_and_tint_of(
      p, strip_cells + min(max(step, p->first_step), p->end_step - 1) * TILE_STRIPS);
}
#endif

// Returns pair sum i of the next broader scale.
static StripShorts coarser_pair(PairSums pairs, int i) {
  return (pairs[2 * i] + pairs[2 * i + 2]) >> 1;
}

// Stores the statistics of the band that starts at pair `first`, at scale 0. The roughness is the
// sum of the tint's absolute curvatures, shifted down to fit a short. It measures the noise and
// texture that a stripe must stand above.
INLINE void store_band_statistics(ParamsPtr p, PairSums light, PairSums tint, int first, int strip,
                                  int band, __global short* bands) {
  enum { ROUGHNESS_SHIFT = 3 };
  StripShorts roughness = 0;
  StripShorts lights = 0;
  StripShorts tints = 0;
  StripShorts brightest = 0;
#pragma unroll
  for (int i = first; i < first + BAND_STEPS; i += 2) {
    roughness += (abs_shorts(curvature(triple_at(tint, i))) >> ROUGHNESS_SHIFT) +
                 (abs_shorts(curvature(triple_at(tint, i + 1))) >> ROUGHNESS_SHIFT);
    lights += light[i];
    tints += tint[i];
    brightest = max_shorts(brightest, light[i]);
  }
  store_searched(roughness, bands + band_index(p, BAND_ROUGHNESS, band, strip));
  // Shifting by OFFSET_BITS divides by BAND_STEPS, which gives the means.
  store_searched(lights >> OFFSET_BITS, bands + band_index(p, BAND_LIGHT, band, strip));
  store_searched(tints >> OFFSET_BITS, bands + band_index(p, BAND_TINT, band, strip));
  store_searched(brightest >> 1, bands + band_index(p, BAND_BRIGHTEST, band, strip));
}

// Returns the packed peak with the highest response at one scale, in the band that starts at pair
// `first`.
INLINE StripShorts band_peak(PairSums light, PairSums tint, int first, int scale,
                             short white_shift) {
  StripShorts peak = 0;
#if WIDE
#pragma unroll 4
#else
#pragma unroll
#endif
  for (int n = 0; n < BAND_STEPS >> scale; ++n) {
    const StripShorts response =
        ridge_response(triple_at(light, first + n), triple_at(tint, first + n), white_shift);
    peak = max_shorts(peak, pack_peak(response, scale, ((n + 1) << scale) - 1));
  }
  return peak;
}

// For the inspector, the search also stores every response. Each band has 2 * BAND_STEPS slots: 16
// for scale 0, then 8 for scale 1, and so on. Returns the slot of a scale's nth response.
static int response_slot(int band, int scale, int n) {
  return (2 * band + 2) * BAND_STEPS - (2 * BAND_STEPS >> scale) + n;
}

static void store_responses(ParamsPtr p, PairSums light, PairSums tint, int first, int scale,
                            int strip, int band, __global short* responses) {
  ROLLED_ON_CPU
  for (int n = 0; n < BAND_STEPS >> scale; ++n) {
    store_searched(
        ridge_response(triple_at(light, first + n), triple_at(tint, first + n), white_shift_of(p)),
        responses + response_slot(band, scale, n) * p->strips + strip);
  }
}
