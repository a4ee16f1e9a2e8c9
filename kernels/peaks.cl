// Picks the peaks of a strip that go to the screen: so many of each class of width, that no kind of
// clutter can crowd out another kind of stripe. Like the search, it works on lanes of strips.

// A class is two scales. The widest, for ridges of 32 to 128 steps, is made from the bands' means.
enum { PEAK_CLASSES = 3, WIDEST_CLASS = 2 };
// A strip's peaks are ranked by class: the fine ones first, then the broad ones, then the widest.
enum { MOST_CLASS_PEAKS = 8, FIRST_BROAD_PEAK = MOST_CLASS_PEAKS, FIRST_WIDEST_PEAK = 13 };

static int first_class_peak(int kind) {
  return kind == 0 ? 0 : kind == 1 ? FIRST_BROAD_PEAK : kind == 2 ? FIRST_WIDEST_PEAK : STRIP_PEAKS;
}
static int class_peaks(int kind) { return first_class_peak(kind + 1) - first_class_peak(kind); }

INLINE Lanes band_value(Setup p, BandValues bands, int value, int band, int strip) {
  return LOAD_LANES(bands + band_index(p, value, min(max(band, 0), p->bands - 1), strip));
}

// The widest class looks so many bands before and after its own.
enum { WIDE_BEFORE = 2 * FLANK + 1, WIDE_AFTER = 2 * FLANK + 2 };

// The pair about the end of a band, of samples that are 1 or 2 bands long.
INLINE Lanes wide_pair(const Lanes* means, int length) {
  const Lanes inner = means[0] + means[1];
  return length == 1 ? inner : (Lanes)(inner + means[-1] + means[2]) >> 1;
}

INLINE Triple wide_triple(Setup p, BandValues bands, int value, int band, int strip, int length) {
  Lanes means[WIDE_BEFORE + 1 + WIDE_AFTER];
  // Away from the ends, a CPU is spared the clamping.
  if (WIDE && band >= WIDE_BEFORE && band + WIDE_AFTER < p->bands) {
    BandValues own = bands + band_index(p, value, band, strip);
#pragma unroll
    for (int i = -WIDE_BEFORE; i <= WIDE_AFTER; ++i)
      means[WIDE_BEFORE + i] = LOAD_LANES(own + i * BAND_VALUES * TILE_STRIPS);
  } else {
#pragma unroll
    for (int i = -WIDE_BEFORE; i <= WIDE_AFTER; ++i)
      means[WIDE_BEFORE + i] = band_value(p, bands, value, band + i, strip);
  }
  const Lanes* own = means + WIDE_BEFORE;
  return (Triple){wide_pair(own - FLANK * length, length), wide_pair(own, length),
                  wide_pair(own + FLANK * length, length)};
}

INLINE Lanes class_peak(Setup p, BandValues bands, int kind, int band, int strip) {
  if (band < 0 || band >= p->bands) return 0;
  if (kind != WIDEST_CLASS) return band_value(p, bands, kind, band, strip);
  Lanes peak = 0;
#pragma unroll
  for (int length = 1; length <= 2; ++length) {
    const Lanes response =
        ridge_response(wide_triple(p, bands, BAND_LIGHT, band, strip, length),
                       wide_triple(p, bands, BAND_TINT, band, strip, length), white_shift_of(p));
    peak = greater(peak, peak_of(response, length - 1, BAND_STEPS - 1));
  }
  return peak;
}

// A key is a peak << 16 | its band, or 0. Its ridge lies half a step past this one.
#define KEY_STEP(p, key) \
  ((p)->first_step + ((key)&0xffff) * BAND_STEPS + ((key) >> 16 & (BAND_STEPS - 1)))

// The key of a band's peak: 0 if it lies outside the stretch from `first` to `last`, or the band
// before or after holds a stronger sighting of the same ridge.
INLINE CellLanes key_of(Setup p, int kind, int band, Triple peaks, Lanes first, Lanes last) {
  const Lanes none = 0;
  const Lanes mask = BAND_STEPS - 1;
  const Lanes near = (3 << 2 * kind) - BAND_STEPS;
  const Lanes place = peaks.here & mask;
  const Lanes step = place + (Lanes)(p->first_step + band * BAND_STEPS);
  const Lanes slack = 1 << 2 * kind;  // A broad peak is placed only roughly.
  const Lanes faintest = (short)(faintest_peak * CELL_SCALE) << PEAK_BITS;
  const Lanes peak =
      ((peaks.before >= peaks.here) & ((Lanes)(place - (peaks.before & mask)) <= near)) |
              ((peaks.after > peaks.here) & ((Lanes)((peaks.after & mask) - place) <= near)) |
              (peaks.here < faintest) | (step < (Lanes)(first - slack)) |
              (step >= (Lanes)(last + slack)) | (first > last)
          ? none
          : peaks.here;
  return TO_CELL_LANES(peak) << 16 | TO_CELL_LANES(lesser(peak, (Lanes)1) * (Lanes)band);
}

// Ambience in lanes of strips.
typedef struct {
  Floats light;
  Floats brightest;
  Floats tint;
  Floats most_tint;
  Floats roughness;
} Ambiences;

static Ambiences ambiences_of(Setup p, BandValues bands, int strip) {
  CellLanes lights = 0;
  CellLanes tints = 0;
  CellLanes roughness = 0;
  Lanes brightest = 0;
  Lanes most_tint = 0;
#pragma unroll 8
  for (int band = 0; band < p->bands; ++band) {
    const Lanes tint = band_value(p, bands, BAND_TINT, band, strip);
    lights += TO_CELL_LANES(band_value(p, bands, BAND_LIGHT, band, strip));
    tints += TO_CELL_LANES(tint);
    roughness += TO_CELL_LANES(band_value(p, bands, BAND_ROUGHNESS, band, strip));
    brightest = greater(brightest, band_value(p, bands, BAND_BRIGHTEST, band, strip));
    most_tint = greater(most_tint, tint);
  }
  const float level = 1.0f / CELL_SCALE;
  const float mean = level / p->bands;
  return (Ambiences){TO_FLOATS(lights) * mean, TO_FLOATS(brightest) * level,
                     TO_FLOATS(tints) * mean, TO_FLOATS(most_tint) * level,
                     TO_FLOATS(roughness) * (mean * 2 / BAND_STEPS)};
}

// The second smoothest of five bands around a step, in 8-bit levels: the stripe itself and the
// edges of what it falls on roughen the others.
static float roughness_near(Setup p, BandValues bands, int strip, float step) {
  const int first = max(min(((int)step - p->first_step) / BAND_STEPS - 2, p->bands - 5), 0);
  int least = SHRT_MAX;
  int second = SHRT_MAX;
  for (int band = first; band < min(first + 5, p->bands); ++band) {
    const int here = bands[band_index(p, BAND_ROUGHNESS, band, strip)];
    second = min(second, max(least, here));
    least = min(least, here);
  }
  return (p->bands < 4 ? least : second) * (2.0f / (BAND_STEPS * CELL_SCALE));
}
