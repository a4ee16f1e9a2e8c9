// Selects the peaks of a strip that go to the screening network. It takes the search's values for
// each band, and gives a sortable key for each band's peak and the statistics of the whole strip.
// Each of three classes of width has its own quota of peaks, so that clutter of one width cannot
// displace a stripe of another. Like the search, it works on lanes of strips.

// Each class covers two scales. The fine and the broad class come from the search. The widest
// class, for ridges of 32 to 128 steps, is found here by running the same filter on the bands'
// means.
enum { WIDEST_CLASS = PEAK_CLASSES - 1 };
// A peak's rank is its index among the strip's STRIP_PEAKS. The 8 fine peaks come first, then the 5
// broad ones, then the 3 widest.
enum { MAX_CLASS_PEAKS = 8, FIRST_BROAD_PEAK = MAX_CLASS_PEAKS, FIRST_WIDEST_PEAK = 13 };

static int first_class_peak(int width_class) {
  return width_class == 0   ? 0
         : width_class == 1 ? FIRST_BROAD_PEAK
         : width_class == 2 ? FIRST_WIDEST_PEAK
                            : STRIP_PEAKS;
}
static int class_peaks(int width_class) {
  return first_class_peak(width_class + 1) - first_class_peak(width_class);
}

INLINE StripShorts band_value(ParamsPtr p, BandValues bands, int value, int band, int strip) {
  BandValues first = bands + band_index(p, value, 0, strip);
  return LOAD_STRIPS(first + min(max(band, 0), p->bands - 1) * (BAND_VALUES * TILE_STRIPS));
}

// The filter for the widest class reads this many bands before and after the band that it tests.
enum { WIDE_BEFORE = 2 * FLANK + 1, WIDE_AFTER = 2 * FLANK + 2 };

// Returns the pair sum that is centred on the end of the band means[0], for samples that are one or
// two bands long.
INLINE StripShorts wide_pair(const StripShorts* means, int bands_per_sample) {
  const StripShorts inner = means[0] + means[1];
  return bands_per_sample == 1 ? inner : (StripShorts)(inner + means[-1] + means[2]) >> 1;
}

INLINE Triple wide_triple(ParamsPtr p, BandValues bands, int value, int band, int strip,
                          int bands_per_sample) {
  StripShorts means[WIDE_BEFORE + 1 + WIDE_AFTER];
  // Away from the strip's ends, a CPU can skip the clamping.
  if (WIDE && band >= WIDE_BEFORE && band + WIDE_AFTER < p->bands) {
    BandValues own = bands + band_index(p, value, band, strip);
#pragma unroll
    for (int i = -WIDE_BEFORE; i <= WIDE_AFTER; ++i)
      means[WIDE_BEFORE + i] = LOAD_STRIPS(own + i * BAND_VALUES * TILE_STRIPS);
  } else {
#pragma unroll
    for (int i = -WIDE_BEFORE; i <= WIDE_AFTER; ++i)
      means[WIDE_BEFORE + i] = band_value(p, bands, value, band + i, strip);
  }
  const StripShorts* own = means + WIDE_BEFORE;
  return (Triple){wide_pair(own - FLANK * bands_per_sample, bands_per_sample),
                  wide_pair(own, bands_per_sample),
                  wide_pair(own + FLANK * bands_per_sample, bands_per_sample)};
}

// Returns a band's packed peak in one class of width, or 0 for a band outside the strip.
INLINE StripShorts class_peak(ParamsPtr p, BandValues bands, int width_class, int band, int strip) {
  if (band < 0 || band >= p->bands) return 0;
  if (width_class != WIDEST_CLASS) return band_value(p, bands, width_class, band, strip);
  StripShorts peak = 0;
#pragma unroll
  for (int bands_per_sample = 1; bands_per_sample <= 2; ++bands_per_sample) {
    const StripShorts response = ridge_response(
        wide_triple(p, bands, BAND_LIGHT, band, strip, bands_per_sample),
        wide_triple(p, bands, BAND_TINT, band, strip, bands_per_sample), white_shift_of(p));
    peak = max_shorts(peak, pack_peak(response, bands_per_sample - 1, BAND_STEPS - 1));
  }
  return peak;
}

// A key holds a packed peak above the index of its band, so that keys sort by response. A key of 0
// means no peak.
enum { KEY_BAND_BITS = 16, KEY_BAND_MASK = (1 << KEY_BAND_BITS) - 1 };
// The step of a key's peak. A pair is centred between two cells, so the ridge lies half a step
// further on.
#define KEY_STEP(p, key)                                  \
  ((p)->first_step + ((key)&KEY_BAND_MASK) * BAND_STEPS + \
   ((key) >> KEY_BAND_BITS & (BAND_STEPS - 1)))

// Returns the lowest packed peak that is screened.
static StripShorts lowest_peak(void) { return (short)(min_peak_levels * CELL_SCALE) << PEAK_BITS; }

// Returns the key of the peak `peaks.here`. Returns 0 if the peak is too faint, if it lies outside
// the steps from `first` to `last`, or if a neighbouring band has a stronger peak on the same
// ridge.
INLINE StripInts peak_key(ParamsPtr p, int width_class, int band, Triple peaks, StripShorts first,
                          StripShorts last) {
  const StripShorts none = 0;
  const StripShorts mask = BAND_STEPS - 1;
  // Fine peaks within this many steps are the same ridge. Each further class is four times as wide.
  enum { SAME_RIDGE_STEPS = 3 };
  // BAND_STEPS is taken off because the offsets that are compared count from adjacent bands.
  const StripShorts merge_gap = (SAME_RIDGE_STEPS << 2 * width_class) - BAND_STEPS;
  const StripShorts offset = peaks.here & mask;
  const StripShorts step = offset + (StripShorts)(p->first_step + band * BAND_STEPS);
  // A wide peak's position is rough, so it may lie this many steps outside the range.
  const StripShorts slack = 1 << 2 * width_class;
  const StripShorts peak = ((peaks.before >= peaks.here) &
                            ((StripShorts)(offset - (peaks.before & mask)) <= merge_gap)) |
                                   ((peaks.after > peaks.here) &
                                    ((StripShorts)((peaks.after & mask) - offset) <= merge_gap)) |
                                   (peaks.here < lowest_peak()) |
                                   (step < (StripShorts)(first - slack)) |
                                   (step >= (StripShorts)(last + slack)) | (first > last)
                               ? none
                               : peaks.here;
  return TO_STRIP_INTS(peak) << KEY_BAND_BITS |
         TO_STRIP_INTS(min_shorts(peak, (StripShorts)1) * (StripShorts)band);
}

// StripStatistics with a lane for each strip.
typedef struct {
  StripFloats light;
  StripFloats brightest;
  StripFloats tint;
  StripFloats max_tint;
  StripFloats roughness;
} StripStatisticsLanes;

static StripStatisticsLanes strip_statistics(ParamsPtr p, BandValues bands, int strip) {
  StripInts lights = 0;
  StripInts tints = 0;
  StripInts roughness = 0;
  StripShorts brightest = 0;
  StripShorts max_tint = 0;
#if !WIDE
#pragma unroll 8
#endif
  for (int band = 0; band < p->bands; ++band) {
    const StripShorts tint = band_value(p, bands, BAND_TINT, band, strip);
    lights += TO_STRIP_INTS(band_value(p, bands, BAND_LIGHT, band, strip));
    tints += TO_STRIP_INTS(tint);
    roughness += TO_STRIP_INTS(band_value(p, bands, BAND_ROUGHNESS, band, strip));
    brightest = max_shorts(brightest, band_value(p, bands, BAND_BRIGHTEST, band, strip));
    max_tint = max_shorts(max_tint, tint);
  }
  const float level = 1.0f / CELL_SCALE;
  const float mean = level / p->bands;
  return (StripStatisticsLanes){TO_STRIP_FLOATS(lights) * mean, TO_STRIP_FLOATS(brightest) * level,
                                TO_STRIP_FLOATS(tints) * mean, TO_STRIP_FLOATS(max_tint) * level,
                                TO_STRIP_FLOATS(roughness) * (mean * 2 / BAND_STEPS)};
}

// Returns the roughness around a step, in levels. It takes the second smoothest of the nearby
// bands, because the stripe itself and the edges of the object under it roughen some of them.
static float roughness_near(ParamsPtr p, BandValues bands, int strip, float step) {
  enum {
    NEARBY_BANDS = 5,
    MIN_BANDS_FOR_SECOND = 4,  // In a shorter strip, only the smoothest band may be undisturbed.
  };
  const int first = max(
      min(((int)step - p->first_step) / BAND_STEPS - NEARBY_BANDS / 2, p->bands - NEARBY_BANDS), 0);
  int lowest = SHRT_MAX;
  int second = SHRT_MAX;
  for (int band = first; band < min(first + NEARBY_BANDS, p->bands); ++band) {
    const int here = bands[band_index(p, BAND_ROUGHNESS, band, strip)];
    second = min(second, max(lowest, here));
    lowest = min(lowest, here);
  }
  return (p->bands < MIN_BANDS_FOR_SECOND ? lowest : second) * (2.0f / (BAND_STEPS * CELL_SCALE));
}
