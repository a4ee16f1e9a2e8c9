// The coarse search: in each band of each strip, the place that looks most like a stripe, at any of
// SCALES widths. It is all 16-bit integers without branches, so a CPU takes a tile's strips at
// once.

#if WIDE
typedef short16 Lanes;
typedef int16 CellLanes;

#define ITEM_BANDS WIDE_SEARCH_BANDS
#define UNROLL 1
#define LOAD_CELLS(at) as_int16(vload16(0, at))
#define STORE_LANES(value, at) vstore16(value, 0, at)
#define TO_LANES convert_short16
#else
typedef short Lanes;
typedef int CellLanes;

#define ITEM_BANDS 1
// All of ITEM_STEPS, so that the loads overlap and the samples stay in registers.
#define UNROLL 80
#define LOAD_CELLS(at) (int)*(at)
#define STORE_LANES(value, at) *(at) = (value)
#define TO_LANES convert_short
#endif

// A ridge is a pair of samples against the pairs three before and three after it.
#define FLANK 3
#define HALO_STEPS ((FLANK + 1) << (SCALES - 1))
#define ITEM_STEPS (ITEM_BANDS * BAND_STEPS + 2 * HALO_STEPS)

// A peak is its response above PLACE_BITS bits that give its scale and place within the band.
#define PLACE_BITS 5
static int first_place(int scale) { return 2 * BAND_STEPS - (2 * BAND_STEPS >> scale); }

static Lanes lesser(Lanes a, Lanes b) { return a < b ? a : b; }
static Lanes greater(Lanes a, Lanes b) { return a > b ? a : b; }
static Lanes magnitude(Lanes a) { return greater(a, -a); }

// How far a pair stands above the line between its flanks, twice over.
static Lanes bulge(const Lanes* pairs, int i) {
  return pairs[i] + pairs[i] - pairs[i - FLANK] - pairs[i + FLANK];
}
static Lanes above_both(const Lanes* pairs, int i) {
  return pairs[i] - greater(pairs[i - FLANK], pairs[i + FLANK]);
}

// In CELL_SCALE units. A stripe is brighter than its flanks, and more of the laser's colour than
// either, unless it clips. Unequal flanks count against it, since that is how an edge looks.
static Lanes ridge_response(const Lanes* light, const Lanes* tint, int i, bool mono) {
  if (mono) return above_both(light, i) >> 1;
  const Lanes brighter = (bulge(light, i) + (above_both(light, i) << 1)) >> 3;
  const Lanes clipped = (light[i] - (Lanes)(2 * CELL_SCALE * (GLARE_LEVEL - 24))) * (Lanes)2;
  return lesser(brighter, greater(above_both(tint, i), clipped));
}

static Lanes mix_channels(Lanes r, Lanes g, Lanes b, int4 sixteenths) {
  return (Lanes)(r * (short)sixteenths.x + g * (short)sixteenths.y + b * (short)sixteenths.z) >> 4;
}

// `roughness` is the sum of a band's finest bulges: noise and texture that a stripe must stand
// above. `responses`, which only the inspector passes, takes every response: by band, place and
// strip.
static void search_bands(Setup p, int strip, int first_band, __global const uint* cells,
                         __global short* peaks, __global short* roughness,
                         __global short* responses) {
  const int bands = ITEM_BANDS == 1 ? 1 : min(ITEM_BANDS, p->bands - first_band);
  const int count = bands * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  const bool mono = p->gate.mono;

  const int4 laser_weights = weights_of(p->laser_weight);
  const int4 other_weights = weights_of(p->other_weight);
  __global const uint* strip_cells = cells + cell_index(p, strip, 0);

  // light[i] is the sum of samples i and i + 1, of the scale in hand.
  Lanes light_store[ITEM_STEPS];
  Lanes tint_store[ITEM_STEPS];
  Lanes* light = light_store + 1;
  Lanes* tint = tint_store + 1;
  Lanes last_light = 0;
  Lanes last_tint = 0;
#pragma unroll UNROLL
  for (int i = 0; i < count; ++i) {
    const int step = min(max(origin + i, p->first_step), p->end_step - 1);
    const CellLanes cell = LOAD_CELLS(strip_cells + step * TILE_STRIPS);
    const Lanes low = TO_LANES(cell & 0x7fff);
    const Lanes high = TO_LANES(cell >> 15);
    const Lanes r = low & (Lanes)1023;
    const Lanes g = low >> 10 | (high & (Lanes)31) << 5;
    const Lanes b = high >> 5;
    const Lanes laser = mix_channels(r, g, b, laser_weights);
    const Lanes other = mix_channels(r, g, b, other_weights);
    // Where the laser's channel clips, the other still shows the core.
    const Lanes next_light = laser + ((other - laser) >> 2);
    const Lanes next_tint = mono ? laser : laser - other - (other >> WARMTH_SHIFT);
    light[i - 1] = last_light + next_light;
    tint[i - 1] = last_tint + next_tint;
    last_light = next_light;
    last_tint = next_tint;
  }

  Lanes best[ITEM_BANDS];
  for (int band = 0; band < bands; ++band) {
    Lanes sum = 0;
#pragma unroll
    for (int n = 0; n < BAND_STEPS; ++n)
      sum += magnitude(bulge(tint, HALO_STEPS + band * BAND_STEPS + n)) >> 3;
    STORE_LANES(sum, roughness + (first_band + band) * p->strips + strip);
    best[band] = 0;
  }

  // Sixteenths. Clutter grows with scale, and a thin stripe must not lose its band to it.
  const short preference[SCALES] = {16, 10, 6, 4};
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    const int places = BAND_STEPS >> scale;
    for (int band = 0; band < bands; ++band) {
      const int first = (HALO_STEPS >> scale) + band * places;
      Lanes peak = 0;
#pragma unroll
      for (int n = 0; n < places; ++n) {
        const Lanes response = greater(ridge_response(light, tint, first + n, mono), (Lanes)0);
        const Lanes preferred = scale == 0 ? response : (Lanes)(response * preference[scale]) >> 4;
        peak = greater(peak, preferred << PLACE_BITS | (Lanes)(first_place(scale) + n));
      }
      best[band] = greater(best[band], peak);
      if (!responses) continue;
#pragma unroll
      for (int n = 0; n < places; ++n) {
        const int slot = ((first_band + band) << PLACE_BITS) + first_place(scale) + n;
        STORE_LANES(ridge_response(light, tint, first + n, mono),
                    responses + slot * p->strips + strip);
      }
    }
    const int coarser = scale + 1 < SCALES ? (count >> (scale + 1)) - 1 : 0;
#pragma unroll UNROLL
    for (int i = 0; i < coarser; ++i) {
      light[i] = (light[2 * i] + light[2 * i + 2]) >> 1;
      tint[i] = (tint[2 * i] + tint[2 * i + 2]) >> 1;
    }
  }
  for (int band = 0; band < bands; ++band)
    STORE_LANES(best[band], peaks + (first_band + band) * p->strips + strip);
}

// For a CPU: a work-item for each ITEM_BANDS bands of a tile.
__kernel void search(Setup p, __global const uint* restrict cells, __global short* restrict peaks,
                     __global short* restrict roughness, __global short* restrict responses) {
  search_bands(p, (p->first_tile + get_global_id(0)) * TILE_STRIPS, get_global_id(1) * ITEM_BANDS,
               cells, peaks, roughness, responses);
}
