// The coarse search: in each band of each strip, the places that look most like a stripe. It is all
// 16-bit integers without branches, so a CPU takes a tile's strips at once. It only proposes, and
// leaves the judging to the model.

typedef SHARED const Lanes* Pairs;

// A ridge is a pair of samples against the pairs three before and three after it. Pair i is the sum
// of samples i and i + 1, and a sample of the next scale is the mean of a pair.
#define FLANK 3
#define HALO_STEPS ((FLANK + 1) << (SCALES - 1))

// A peak is its response, a bit for the greater of two scales, and its place within the band.
#define PLACE_BITS 4
#define PEAK_BITS (PLACE_BITS + 1)

typedef __global const short* BandValues;

static int band_index(Setup p, int value, int band, int strip) {
  return ((strip / TILE_STRIPS * p->bands + band) * BAND_VALUES + value) * TILE_STRIPS +
         strip % TILE_STRIPS;
}

static Lanes lesser(Lanes a, Lanes b) { return a < b ? a : b; }
static Lanes greater(Lanes a, Lanes b) { return a > b ? a : b; }
static Lanes magnitude(Lanes a) { return greater(a, -a); }

// A pair with its flanks.
typedef struct {
  Lanes before;
  Lanes here;
  Lanes after;
} Triple;

INLINE Triple triple_at(Pairs pairs, int i) {
  return (Triple){pairs[i - FLANK], pairs[i], pairs[i + FLANK]};
}

// How far a pair stands above the line between its flanks, twice over.
INLINE Lanes bulge(Triple t) { return t.here + t.here - t.before - t.after; }
INLINE Lanes above_both(Triple t) { return t.here - greater(t.before, t.after); }

// In CELL_SCALE units. A stripe is brighter than its flanks, and more of the laser's colour than
// either, unless it clips. Unequal flanks count against it, since that is how an edge looks. A
// white ridge counts for a little, and a pointer's for more. Even a ridge of the wrong tint keeps a
// small share, since a colour cast can do that to a white core. On a surface that is all but white
// already, the laser shows only in what the camera takes from the other channels.
INLINE Lanes ridge_response(Triple light, Triple tint, short white_shift) {
  const Lanes raised = above_both(light);
  const Lanes tinted = above_both(tint);
  const Lanes brighter = (bulge(light) + (raised << 1)) >> 3;
  const Lanes clipped = (light.here - (Lanes)(2 * CELL_SCALE * (GLARE_LEVEL - 24))) * (Lanes)2;
  const Lanes coloured = greater(tinted + (raised >> white_shift), brighter >> PALE_SHIFT);
  const Lanes lit = lesser(brighter, greater(coloured, clipped));
  return greater(lit, lesser(tinted >> 2, light.here - (Lanes)(2 * CELL_SCALE * 150)));
}

static short white_shift_of(Setup p) { return p->dot ? 1 : 4; }

// Clutter grows with scale, and a thin stripe must not lose its band to it.
static Lanes peak_of(Lanes response, int scale, int place) {
  const Lanes positive = greater(response, (Lanes)0);
  const Lanes preferred = scale % 2 == 0 ? positive : positive - (positive >> 2);
  return preferred << PEAK_BITS | (Lanes)((scale % 2) << PLACE_BITS | place);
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

// Keeps all but the peaks of the band from pair `first`. Its roughness is the sum of the finest
// bulges: noise and texture that a stripe must stand above.
INLINE void sum_up_band(Setup p, Pairs light, Pairs tint, int first, int strip, int band,
                        __global short* bands) {
  Lanes roughness = 0;
  Lanes lights = 0;
  Lanes tints = 0;
  Lanes brightest = 0;
#pragma unroll
  for (int i = first; i < first + BAND_STEPS; i += 2) {
    roughness += (magnitude(bulge(triple_at(tint, i))) >> 3) +
                 (magnitude(bulge(triple_at(tint, i + 1))) >> 3);
    lights += light[i];
    tints += tint[i];
    brightest = greater(brightest, light[i]);
  }
  STORE_LANES(roughness, bands + band_index(p, BAND_ROUGHNESS, band, strip));
  STORE_LANES(lights >> 4, bands + band_index(p, BAND_LIGHT, band, strip));
  STORE_LANES(tints >> 4, bands + band_index(p, BAND_TINT, band, strip));
  STORE_LANES(brightest >> 1, bands + band_index(p, BAND_BRIGHTEST, band, strip));
}

// The peak, at one scale, of the band from pair `first`.
INLINE Lanes band_peak(Pairs light, Pairs tint, int first, int scale, short white_shift) {
  Lanes peak = 0;
#pragma unroll
  for (int n = 0; n < BAND_STEPS >> scale; ++n) {
    const Lanes response =
        ridge_response(triple_at(light, first + n), triple_at(tint, first + n), white_shift);
    peak = greater(peak, peak_of(response, scale, ((n + 1) << scale) - 1));
  }
  return peak;
}

// For the inspector, which passes `responses`: every one, by band, scale, place and strip.
static int response_slot(int band, int scale, int n) {
  return (2 * band + 2) * BAND_STEPS - (2 * BAND_STEPS >> scale) + n;
}

static void keep_responses(Setup p, Pairs light, Pairs tint, int first, int scale, int strip,
                           int band, __global short* responses) {
  for (int n = 0; n < BAND_STEPS >> scale; ++n) {
    STORE_LANES(
        ridge_response(triple_at(light, first + n), triple_at(tint, first + n), white_shift_of(p)),
        responses + response_slot(band, scale, n) * p->strips + strip);
  }
}
