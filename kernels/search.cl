// The coarse search: in each band of each strip, the place that looks most like a stripe, at any of
// SCALES widths. It is all 16-bit integers without branches, so a CPU takes a tile's strips at
// once.

#if WIDE
typedef short16 Lanes;
typedef int16 CellLanes;
typedef const Lanes* Pairs;
#define LOAD_CELLS(at) as_int16(vload16(0, at))
#define STORE_LANES(value, at) vstore16(value, 0, at)
#define TO_LANES convert_short16
#else
typedef short Lanes;
typedef int CellLanes;
typedef __local const Lanes* Pairs;
#define LOAD_CELLS(at) (int)*(at)
#define STORE_LANES(value, at) *(at) = (value)
#define TO_LANES convert_short
#endif

// A ridge is a pair of samples against the pairs three before and three after it. Pair i is the sum
// of samples i and i + 1, and a sample of the next scale is the mean of a pair.
#define FLANK 3
#define HALO_STEPS ((FLANK + 1) << (SCALES - 1))

// A peak is its response above PLACE_BITS bits that give its scale and place within the band.
#define PLACE_BITS 5
static int first_place(int scale) { return 2 * BAND_STEPS - (2 * BAND_STEPS >> scale); }

static Lanes lesser(Lanes a, Lanes b) { return a < b ? a : b; }
static Lanes greater(Lanes a, Lanes b) { return a > b ? a : b; }
static Lanes magnitude(Lanes a) { return greater(a, -a); }

// How far a pair stands above the line between its flanks, twice over.
static Lanes bulge(Pairs pairs, int i) {
  return pairs[i] + pairs[i] - pairs[i - FLANK] - pairs[i + FLANK];
}
static Lanes above_both(Pairs pairs, int i) {
  return pairs[i] - greater(pairs[i - FLANK], pairs[i + FLANK]);
}

// In CELL_SCALE units. A stripe is brighter than its flanks, and more of the laser's colour than
// either, unless it clips. Unequal flanks count against it, since that is how an edge looks.
static Lanes ridge_response(Pairs light, Pairs tint, int i, bool mono) {
  if (mono) return above_both(light, i) >> 1;
  const Lanes brighter = (bulge(light, i) + (above_both(light, i) << 1)) >> 3;
  const Lanes clipped = (light[i] - (Lanes)(2 * CELL_SCALE * (GLARE_LEVEL - 24))) * (Lanes)2;
  return lesser(brighter, greater(above_both(tint, i), clipped));
}

static Lanes mix_channels(Lanes r, Lanes g, Lanes b, int4 sixteenths) {
  return (Lanes)(r * (short)sixteenths.x + g * (short)sixteenths.y + b * (short)sixteenths.z) >> 4;
}

// What a cell shows of a stripe.
typedef struct {
  Lanes light;
  Lanes tint;
} Sample;

INLINE Sample sample_at(Setup p, __global const uint* strip_cells, int step) {
  const CellLanes cell =
      LOAD_CELLS(strip_cells + min(max(step, p->first_step), p->end_step - 1) * TILE_STRIPS);
  const Lanes low = TO_LANES(cell & 0x7fff);
  const Lanes high = TO_LANES(cell >> 15);
  const Lanes r = low & (Lanes)1023;
  const Lanes g = low >> 10 | (high & (Lanes)31) << 5;
  const Lanes b = high >> 5;
  const Lanes laser = mix_channels(r, g, b, weights_of(p->laser_weight));
  const Lanes other = mix_channels(r, g, b, weights_of(p->other_weight));
  // Where the laser's channel clips, the other still shows the core.
  return (Sample){laser + ((other - laser) >> 2),
                  p->gate.mono ? laser : laser - other - (other >> WARMTH_SHIFT)};
}

static Lanes coarser_pair(Pairs pairs, int i) { return (pairs[2 * i] + pairs[2 * i + 2]) >> 1; }

// The sum of the finest bulges in the band from pair `first`: noise and texture that a stripe must
// stand above.
static Lanes band_roughness(Pairs tint, int first) {
  Lanes sum = 0;
#pragma unroll
  for (int n = 0; n < BAND_STEPS; ++n) sum += magnitude(bulge(tint, first + n)) >> 3;
  return sum;
}

// The peak, at one scale, of the band from pair `first`.
INLINE Lanes band_peak(Pairs light, Pairs tint, int first, int scale, bool mono) {
  // Sixteenths. Clutter grows with scale, and a thin stripe must not lose its band to it.
  const short preference[SCALES] = {16, 10, 6, 4};
  Lanes peak = 0;
#pragma unroll
  for (int n = 0; n < BAND_STEPS >> scale; ++n) {
    const Lanes response = greater(ridge_response(light, tint, first + n, mono), (Lanes)0);
    const Lanes preferred = scale == 0 ? response : (Lanes)(response * preference[scale]) >> 4;
    peak = greater(peak, preferred << PLACE_BITS | (Lanes)(first_place(scale) + n));
  }
  return peak;
}

// For the inspector, which passes `responses`: every one, by band, place and strip.
static void keep_responses(Setup p, Pairs light, Pairs tint, int first, int scale, int strip,
                           int band, __global short* responses) {
  for (int n = 0; n < BAND_STEPS >> scale; ++n) {
    const int slot = (band << PLACE_BITS) + first_place(scale) + n;
    STORE_LANES(ridge_response(light, tint, first + n, p->gate.mono),
                responses + slot * p->strips + strip);
  }
}

#if WIDE
// A work-item for each WIDE_SEARCH_BANDS bands of a tile.
__kernel void search(Setup p, __global const uint* restrict cells, __global short* restrict peaks,
                     __global short* restrict roughness, __global short* restrict responses) {
  const int strip = (p->first_tile + get_global_id(0)) * TILE_STRIPS;
  const int first_band = get_global_id(1) * WIDE_SEARCH_BANDS;
  const int bands = min((int)WIDE_SEARCH_BANDS, p->bands - first_band);
  const int samples = bands * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  __global const uint* strip_cells = cells + cell_index(p, strip, 0);

  Lanes light[WIDE_SEARCH_BANDS * BAND_STEPS + 2 * HALO_STEPS];
  Lanes tint[WIDE_SEARCH_BANDS * BAND_STEPS + 2 * HALO_STEPS];
  Sample last = sample_at(p, strip_cells, origin);
  for (int i = 0; i < samples - 1; ++i) {
    const Sample next = sample_at(p, strip_cells, origin + i + 1);
    light[i] = last.light + next.light;
    tint[i] = last.tint + next.tint;
    last = next;
  }

  Lanes best[WIDE_SEARCH_BANDS];
  for (int band = 0; band < bands; ++band) {
    STORE_LANES(band_roughness(tint, HALO_STEPS + band * BAND_STEPS),
                roughness + (first_band + band) * p->strips + strip);
    best[band] = 0;
  }
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    for (int band = 0; band < bands; ++band) {
      const int first = (HALO_STEPS + band * BAND_STEPS) >> scale;
      best[band] = greater(best[band], band_peak(light, tint, first, scale, p->gate.mono));
      if (responses)
        keep_responses(p, light, tint, first, scale, strip, first_band + band, responses);
    }
    for (int i = 0; scale + 1 < SCALES && i < (samples >> (scale + 1)) - 1; ++i) {
      light[i] = coarser_pair(light, i);
      tint[i] = coarser_pair(tint, i);
    }
  }
  for (int band = 0; band < bands; ++band)
    STORE_LANES(best[band], peaks + (first_band + band) * p->strips + strip);
}
#endif
