// A careful look at each strip's few best peaks: their shape, the colour of the light that they
// add, and how much each says for a laser.

typedef __global const uint* restrict Cells;
typedef __global const short* restrict BandValues;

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

// The strongest peaks within a strip's stretch, strongest first, as packed peak << 16 | band.
static int4 strongest_peaks(Setup p, BandValues peaks, int strip, struct Stretch stretch) {
  const int faintest = (int)(p->T[0] * CELL_SCALE) << PLACE_BITS;
  int4 top = 0;
  const int end_band = min((stretch.last - p->first_step) / BAND_STEPS + 1, p->bands);
  for (int band = max(stretch.first - p->first_step - 1, 0) / BAND_STEPS; band < end_band; ++band) {
    const int packed = peaks[band * p->strips + strip];
    const int key = packed << 16 | band;
    if (packed < faintest || key < top.w) continue;
    const Peak peak = unpack_peak(p, packed, band);
    if (is_echo(p, peaks, strip, peak, band - 1) || is_echo(p, peaks, strip, peak, band + 1))
      continue;
    top = max(top, min((int4)(key, top.xyz), key));
  }
  return top;
}

// The median of five bands around a peak, in 8-bit levels. The stripe itself roughens at most two.
static float roughness_near(Setup p, BandValues roughness, int strip, int band) {
  const int first = max(min(band - 2, p->bands - 5), 0);
  int v[5];
  for (int i = 0; i < 5; ++i)
    v[i] = first + i < p->bands ? roughness[(first + i) * p->strips + strip] : 0;
  const int low = max(min(v[0], v[1]), min(v[2], v[3]));
  const int high = min(max(v[0], v[1]), max(v[2], v[3]));
  return max(min(low, high), min(max(low, high), v[4])) * (2.0f / (BAND_STEPS * CELL_SCALE));
}

static float4 cell_at(Setup p, Cells strip_cells, int step) {
  return unpack_cell(strip_cells[min(max(step, p->first_step), p->end_step - 1) * TILE_STRIPS]);
}

static float4 mean_around(Setup p, Cells strip_cells, float centre, float reach) {
  const int first = nearest_int(centre - reach + 0.01f);
  const int last = max(first, nearest_int(centre + reach - 0.01f));
  float4 sum = 0;
  for (int step = first; step <= last; ++step) sum += cell_at(p, strip_cells, step);
  return sum * (1.0f / (last - first + 1));
}

// A strip's brightness above the line that joins a peak's flanks.
typedef struct {
  __global const uint* cells;
  float4 weights;
  float centre;
  float level;
  float slope;
  float reach;
} Relief;

static float relief_at(Setup p, Relief relief, int step) {
  const float along = min(max(step - relief.centre, -relief.reach), relief.reach);
  return weigh(cell_at(p, relief.cells, step), relief.weights) - relief.level -
         relief.slope * along;
}

// Where the relief falls to half of `height`, going from `top` in `direction`.
static float half_height_step(Setup p, Relief relief, int top, float height, int direction,
                              int limit) {
  float inner = height;
  for (int away = 1; away <= limit; ++away) {
    const float outer = relief_at(p, relief, top + direction * away);
    if (outer <= height / 2)
      return top + direction * (away - (height / 2 - outer) / (inner - outer));
    inner = outer;
  }
  return top + direction * limit;
}

// Fills in a seed's step, width and height.
static void measure_ridge(Setup p, Cells strip_cells, Peak peak, struct Seed* seed) {
  const int size = 1 << peak.scale;
  Relief relief = {strip_cells, sixteenths(p->laser_weight), peak.step, 0, 0, FLANK * size};
  const float before =
      weigh(mean_around(p, strip_cells, peak.step - relief.reach, size), relief.weights);
  const float after =
      weigh(mean_around(p, strip_cells, peak.step + relief.reach, size), relief.weights);
  relief.level = (before + after) / 2;
  relief.slope = (after - before) / (2 * relief.reach);
  int top = nearest_int(peak.step);
  float height = 0.01f;
  for (int step = nearest_int(peak.step - size - 0.5f), n = 0; n < 2 * size + 2; ++step, ++n) {
    const float here = relief_at(p, relief, step);
    top = here > height ? step : top;
    height = max(here, height);
  }
  // A peak may sit on one shoulder of a flat top, which is then wider than its scale says.
  const int limit = 4 * size + 32;
  const float first = half_height_step(p, relief, top, height, -1, limit);
  const float last = half_height_step(p, relief, top, height, 1, limit);
  seed->step = (first + last) / 2;
  seed->width = last - first;
  seed->height = height;
}

static struct Seed classify_peak(Setup p, Cells strip_cells, Peak peak, float roughness) {
  const float4 laser = sixteenths(p->laser_weight);
  const float4 other = sixteenths(p->other_weight);
  struct Seed seed = {VERDICT_CHOSEN};
  measure_ridge(p, strip_cells, peak, &seed);

  const float flank_reach = max(1.0f, seed.width / 4);
  const float flank_away = seed.width + 0.5f + flank_reach;
  const float4 core = mean_around(p, strip_cells, seed.step, seed.width / 2);
  const float near_before =
      weigh(mean_around(p, strip_cells, seed.step - flank_away, flank_reach), laser);
  const float near_after =
      weigh(mean_around(p, strip_cells, seed.step + flank_away, flank_reach), laser);
  const float rise = weigh(core, laser) - (near_before + near_after) / 2;
  const float lopsided = fabs(near_before - near_after) / 2;

  // Cameras blur colour more than brightness, so it is judged over a wider stretch.
  const float colour_away = max(p->T[1], flank_away);
  const float4 before = mean_around(p, strip_cells, seed.step - colour_away, flank_reach + 0.5f);
  const float4 after = mean_around(p, strip_cells, seed.step + colour_away, flank_reach + 0.5f);
  const float4 behind = (before + after) / 2;
  float4 lit = mean_around(p, strip_cells, seed.step, max(p->T[2], p->T[3] * seed.width));
  seed.clipped = weigh(cell_at(p, strip_cells, nearest_int(seed.step)), laser) >= CLIPPED_LEVEL - 6;
  if (seed.clipped && !p->gate.mono) {
    // A clipped core is white or yellow. The laser's colour shows on its shoulders.
    const float away = seed.width / 2 + p->T[4];
    const float4 shoulders = (mean_around(p, strip_cells, seed.step - away, 1) +
                              mean_around(p, strip_cells, seed.step + away, 1)) /
                             2;
    if (weigh(shoulders, laser - other) > weigh(lit, laser - other)) lit = shoulders;
  }
  const float4 added = lit - behind;
  const Hls hls = to_hls(max(added, 0.0f), 0);
  seed.hue_deg = hls.hue_deg;
  seed.lightness = hls.lightness;
  seed.saturation = hls.saturation;

  // A lighter patch of the same surface adds to each channel in proportion; a laser does not.
  seed.ratio = min(max((weigh(behind, laser) + 60) / (weigh(behind, other) + 60), 1.0f), p->T[5]);
  const float4 tint = p->gate.mono ? laser : laser - seed.ratio * other;
  seed.tint = p->gate.mono ? rise - lopsided
                           : weigh(added, tint) - p->T[6] * fabs(weigh(before - after, tint)) / 2;
  seed.noise = p->T[7] * roughness + p->T[8];

  // Stripes are wide where they are near, and then they are bright. Wide and faint is clutter.
  const float doubt =
      p->gate.mono ? p->T[9] + p->T[10] * roughness + p->T[11] * seed.width
                   : p->T[12] + p->T[13] * roughness + p->T[14] * max(seed.width - p->T[15], 0.0f);
  const float strength = p->sensitivity * seed.tint / doubt;
  const float into = into_hue_window(p, hls.hue_deg);
  const float hue_margin = min(p->T[16], p->gate.hue_span_deg / 4);
  const float hue_fit = p->gate.mono || p->gate.hue_span_deg >= 360
                            ? 1
                            : ramp(min(into, p->gate.hue_span_deg - into), 0, hue_margin + 0.01f);
  const float shape_fit = ramp(rise - p->T[17] * lopsided, 0, p->T[18] * max(seed.tint, 1.0f));
  seed.evidence = min(max(strength * hue_fit * shape_fit - 1, 0.0f), p->T[19]);

  // Averaging a strip widens a slanted stripe by up to the strip's width.
  if (seed.width < p->width_min_px * 0.75f || seed.width > p->width_max_px + STRIP_LINES) {
    seed.verdict = VERDICT_WRONG_WIDTH;
  } else if (weigh(added, other) <
             -p->T[20] * weigh(added, laser) - p->T[21] * roughness - p->T[22]) {
    seed.verdict = VERDICT_DARKENS;
  } else if (strength < p->T[23] || rise <= 0) {
    seed.verdict = VERDICT_TOO_FAINT;
  } else {
    seed.verdict = gate_verdict(p, hls);
  }
  return seed;
}

#if WIDE
#define ITEM_SEEDS STRIP_SEEDS
#else
#define ITEM_SEEDS 1
#endif

// A work-item for each ITEM_SEEDS seeds.
__kernel void classify(Setup p, __global const struct Stretch* restrict stretches, Cells cells,
                       BandValues peaks, BandValues roughness,
                       __global struct Seed* restrict seeds) {
  const int first = get_global_id(0) * ITEM_SEEDS;
  const int strip = first / STRIP_SEEDS;
  if (strip >= p->strips) return;
  const struct Stretch stretch = stretches[strip];
  int keys[STRIP_SEEDS];
  vstore4(stretch.first <= stretch.last ? strongest_peaks(p, peaks, strip, stretch) : (int4)0, 0,
          keys);
  for (int i = first; i < first + ITEM_SEEDS; ++i) {
    const int key = keys[i % STRIP_SEEDS];
    struct Seed seed = {VERDICT_NONE};
    if (key != 0) {
      const Peak peak = unpack_peak(p, key >> 16, key & 0xffff);
      const float rough = roughness_near(p, roughness, strip, peak.band);
      if (peak.scale > 0 || peak.response > p->T[24] * CELL_SCALE * rough / p->sensitivity) {
        seed = classify_peak(p, cells + cell_index(p, strip, 0), peak, rough);
        if (seed.step < stretch.first || seed.step > stretch.last) seed.verdict = VERDICT_NONE;
      }
    }
    seeds[i] = seed;
  }
}
