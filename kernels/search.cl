// The coarse search: in each band of each strip, the place that looks most like a stripe, at any of
// SCALES widths. It is all 16-bit integers without branches, so a CPU takes a tile's strips at
// once.

#if WIDE
typedef short16 Lanes;
typedef int16 CellLanes;
#define LANES TILE_STRIPS
#define ITEM_BANDS WIDE_SEARCH_BANDS
#define LOAD_CELLS(at) as_int16(vload16(0, at))
#define STORE_LANES(value, at) vstore16(value, 0, at)
#define TO_LANES convert_short16
#else
typedef short Lanes;
typedef int CellLanes;
#define LANES 1
#define ITEM_BANDS 1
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
static Lanes pair_at(const Lanes* samples, int i) { return samples[i] + samples[i + 1]; }

// How far the middle stands above the line between its flanks, twice over.
static Lanes bulge(Lanes before, Lanes middle, Lanes after) {
  return middle + middle - before - after;
}

// In CELL_SCALE units. A stripe is brighter than its flanks, and more of the laser's colour than
// either, unless it clips. Unequal flanks count against it, since that is how an edge looks.
static Lanes ridge_response(const Lanes* light, const Lanes* tint, int i, bool mono) {
  const Lanes before = pair_at(light, i - FLANK);
  const Lanes middle = pair_at(light, i);
  const Lanes after = pair_at(light, i + FLANK);
  if (mono) return (middle - greater(before, after)) >> 1;
  const Lanes brighter = (bulge(before, middle, after) - (magnitude(before - after) >> 1)) >> 2;
  const Lanes tinted =
      pair_at(tint, i) - greater(pair_at(tint, i - FLANK), pair_at(tint, i + FLANK));
  const Lanes clipped = (middle - (Lanes)(2 * CELL_SCALE * (GLARE_LEVEL - 24))) * (Lanes)2;
  return lesser(brighter, greater(tinted, clipped));
}

// `roughness` is the sum of a band's finest bulges: noise and texture that a stripe must stand
// above. `responses`, which only the inspector passes, takes every response: by band, place and
// strip.
__kernel void search(Setup p, __global const uint* restrict cells, __global short* restrict peaks,
                     __global short* restrict roughness, __global short* restrict responses) {
  const int strip = p->first_tile * TILE_STRIPS + get_global_id(0) * LANES;
  const int first_band = get_global_id(1) * ITEM_BANDS;
  if (strip >= p->end_tile * TILE_STRIPS) return;
  const int bands = min(ITEM_BANDS, p->bands - first_band);
  const int count = bands * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  const bool mono = p->gate.mono;

  Lanes light[ITEM_STEPS];
  Lanes tint[ITEM_STEPS];
  for (int i = 0; i < count; ++i) {
    const int step = min(max(origin + i, p->first_step), p->end_step - 1);
    const CellLanes cell = LOAD_CELLS(cells + cell_index(p, strip, step));
    const Lanes r = TO_LANES(cell & 1023);
    const Lanes g = TO_LANES(cell >> 10 & 1023);
    const Lanes b = TO_LANES(cell >> 20 & 1023);
    const Lanes laser = (Lanes)(r * (short)p->laser_weight[0] + g * (short)p->laser_weight[1] +
                                b * (short)p->laser_weight[2]) >>
                        4;
    const Lanes other = (Lanes)(r * (short)p->other_weight[0] + g * (short)p->other_weight[1] +
                                b * (short)p->other_weight[2]) >>
                        4;
    // Lamplight is warm, so a lighter patch is also a slightly redder one.
    tint[i] = mono ? laser : laser - other - (other >> 3);
    // Where the laser's channel clips, the other still shows the core.
    light[i] = laser + ((other - laser) >> 2);
  }

  Lanes best[ITEM_BANDS];
  for (int band = 0; band < bands; ++band) {
    Lanes sum = 0;
    for (int i = HALO_STEPS + band * BAND_STEPS, n = 0; n < BAND_STEPS; ++i, ++n) {
      sum +=
          magnitude(bulge(pair_at(tint, i - FLANK), pair_at(tint, i), pair_at(tint, i + FLANK))) >>
          3;
    }
    STORE_LANES(sum, roughness + (first_band + band) * p->strips + strip);
    best[band] = 0;
  }

  // Sixteenths. Clutter grows with scale, and a thin stripe must not lose its band to it.
  const short preference[SCALES] = {16, 10, 6, 4};
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    const int places = BAND_STEPS >> scale;
    for (int band = 0; band < bands; ++band) {
      for (int n = 0; n < places; ++n) {
        const int i = (HALO_STEPS >> scale) + band * places + n;
        const Lanes response = greater(ridge_response(light, tint, i, mono), (Lanes)0);
        const int place = first_place(scale) + n;
        const Lanes preferred = (Lanes)(response * preference[scale]) >> 4;
        best[band] = greater(best[band], preferred << PLACE_BITS | (Lanes)place);
        if (responses)
          STORE_LANES(
              response,
              responses + (((first_band + band) << PLACE_BITS) + place) * p->strips + strip);
      }
    }
    for (int i = 0; scale + 1 < SCALES && i < count >> (scale + 1); ++i) {
      light[i] = pair_at(light, 2 * i) >> 1;
      tint[i] = pair_at(tint, 2 * i) >> 1;
    }
  }
  for (int band = 0; band < bands; ++band)
    STORE_LANES(best[band], peaks + (first_band + band) * p->strips + strip);
}
