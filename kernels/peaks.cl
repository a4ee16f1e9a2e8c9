// Picks the few peaks of a strip that are worth a careful look.

typedef __global const short* BandValues;

typedef struct {
  float step;
  int band;
  int scale;
  int response;
} Peak;

static Peak unpack_peak(Setup p, int packed, int band) {
  const int place = packed & ((1 << PLACE_BITS) - 1);
  const int scale =
      (place >= first_place(1)) + (place >= first_place(2)) + (place >= first_place(3));
  const int end_of_first_sample = (place - first_place(scale) + 1) << scale;
  return (Peak){p->first_step + band * BAND_STEPS + end_of_first_sample - 0.5f, band, scale,
                packed >> PLACE_BITS};
}

// Whether the band beside a peak holds a stronger sighting of the same ridge.
static bool is_echo(Setup p, BandValues peaks, int strip, Peak peak, int band) {
  if (band < 0 || band >= p->bands) return false;
  const Peak other = unpack_peak(p, peaks[band * p->strips + strip], band);
  const bool stronger =
      other.response > peak.response || (other.response == peak.response && band < peak.band);
  return stronger && fabs(other.step - peak.step) <= 2 << max(other.scale, peak.scale);
}

// Sorts a key into the four greatest.
static int4 with_key(int4 top, int key) { return max(top, min((int4)(key, top.xyz), (int4)key)); }

// The keys of the strongest peaks within a strip's stretch, strongest first, among every `every`th
// band from the `skip`th. A key is a packed peak << 16 | its band, or 0.
static int4 strongest_peaks(Setup p, BandValues peaks, int strip, struct Stretch stretch, int skip,
                            int every) {
  if (stretch.first > stretch.last) return 0;
  const int faintest = (int)(faintest_peak * CELL_SCALE) << PLACE_BITS;
  int4 top = 0;
  const int end_band = min((stretch.last - p->first_step) / BAND_STEPS + 1, p->bands);
  for (int band = max(stretch.first - p->first_step - 1, 0) / BAND_STEPS + skip; band < end_band;
       band += every) {
    const int packed = peaks[band * p->strips + strip];
    const int key = packed << 16 | band;
    if (packed < faintest || key < top.w) continue;
    const Peak peak = unpack_peak(p, packed, band);
    if (is_echo(p, peaks, strip, peak, band - 1) || is_echo(p, peaks, strip, peak, band + 1))
      continue;
    top = with_key(top, key);
  }
  return top;
}

// The second smoothest of five bands around a peak, in 8-bit levels: the stripe itself and the
// edges of what it falls on roughen the others.
static float roughness_near(Setup p, BandValues roughness, int strip, int band) {
  const int first = max(min(band - 2, p->bands - 5), 0);
  int least = SHRT_MAX;
  int second = SHRT_MAX;
  for (int i = first; i < min(first + 5, p->bands); ++i) {
    const int here = roughness[i * p->strips + strip];
    second = min(second, max(least, here));
    least = min(least, here);
  }
  return (p->bands < 4 ? least : second) * (2.0f / (BAND_STEPS * CELL_SCALE));
}
