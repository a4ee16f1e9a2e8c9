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
static float half_height_step(Setup p, Relief relief, int top, float height, int direction) {
  const int limit = MOST_REACH / 2;
  float inner = height;
  for (int away = 1; away <= limit; ++away) {
    const float outer = relief_at(p, relief, top + direction * away);
    if (outer <= height / 2)
      return top + direction * (away - (height / 2 - outer) / (inner - outer));
    inner = outer;
  }
  return top + direction * limit;
}

static bool is_clipped(Setup p, Cells strip_cells, int step) {
  return weigh(cell_at(p, strip_cells, step), sixteenths(p->laser_weight)) >= GLARE_LEVEL;
}

// The weights of the brightness that gives a seed its shape.
static float4 shape_weights(Setup p, struct Seed seed) {
  return (1 - seed.whiteness) * sixteenths(p->laser_weight) +
         seed.whiteness * sixteenths(p->other_weight);
}

// A seed with its step, width and height.
static struct Seed measure_ridge(Setup p, Cells strip_cells, Peak peak) {
  struct Seed seed = {.verdict = VERDICT_CHOSEN,
                      .whiteness = p->pixels.channel[1].x_shift ? p->T[51] : p->T[32]};
  float centre = peak.step;
  int size = 1 << peak.scale;
  int first = nearest_int(centre - 0.5f);
  int last = first + 1;
  seed.clipped = is_clipped(p, strip_cells, first) || is_clipped(p, strip_cells, last);
  if (seed.clipped) {
    // The peak may sit anywhere on a flat top, whose shape only the other channels still show.
    while (last - first < MOST_REACH && is_clipped(p, strip_cells, first - 1)) --first;
    while (last - first < MOST_REACH && is_clipped(p, strip_cells, last + 1)) ++last;
    centre = (first + last) / 2.0f;
    size = max(size, (last - first + 2) / 3);
    const float core =
        weigh(mean_around(p, strip_cells, centre, size / 2), sixteenths(p->other_weight));
    seed.whiteness += (0.8f - seed.whiteness) * ramp(core, 120, 240);
  }

  Relief relief = {strip_cells, shape_weights(p, seed), centre, 0, 0, FLANK * size};
  const float before =
      weigh(mean_around(p, strip_cells, centre - relief.reach, size), relief.weights);
  const float after =
      weigh(mean_around(p, strip_cells, centre + relief.reach, size), relief.weights);
  relief.level = (before + after) / 2;
  relief.slope = (after - before) / (2 * relief.reach);
  int top = nearest_int(centre);
  seed.height = 0.01f;
  for (int step = nearest_int(centre - size - 0.5f), n = 0; n < 2 * size + 2; ++step, ++n) {
    const float here = relief_at(p, relief, step);
    top = here > seed.height ? step : top;
    seed.height = max(here, seed.height);
  }
  const float from = half_height_step(p, relief, top, seed.height, -1);
  const float to = half_height_step(p, relief, top, seed.height, 1);
  seed.step = (from + to) / 2;
  seed.width = to - from;
  return seed;
}

// The light that a ridge adds to its surroundings.
typedef struct {
  float4 rgb;
  float tint;  // How much more of it is in the laser's channel than a lighter surface would put
               // there.
} Added;

INLINE Added added_light(Setup p, Cells strip_cells, float4 lit, float step, float away,
                         float reach) {
  const float4 laser = sixteenths(p->laser_weight);
  const float4 other = sixteenths(p->other_weight);
  const float4 before = mean_around(p, strip_cells, step - away, reach);
  const float4 after = mean_around(p, strip_cells, step + away, reach);
  const float4 behind = (before + after) / 2;
  const float4 tint = laser - (1 + 1.0f / (1 << WARMTH_SHIFT)) * other;
  // Between two surfaces of different colours, a sliver of a third proves little.
  const float4 unlike = fabs(before - after);
  const float doubt = p->T[6] * fabs(weigh(before - after, tint)) / 2 +
                      p->T[50] * max(unlike.x, max(unlike.y, unlike.z));
  return (Added){lit - behind,
                 min(weigh(lit - behind, tint), p->T[53] * weigh(lit - behind, laser)) - doubt};
}

// Stripes are wide where they are near, and then they are bright. Wide and faint is clutter.
static float width_doubt(Setup p, float width) {
  const float beyond = max(width - p->T[15], 0.0f);
  return (p->gate.mono ? p->T[11] : p->T[14]) * beyond / (1 + beyond / p->T[55]) / p->sensitivity;
}

static struct Seed classify_peak(Setup p, Cells strip_cells, Peak peak, float roughness) {
  struct Seed seed = measure_ridge(p, strip_cells, peak);
  const float4 shape = shape_weights(p, seed);
  const float flank_reach = max(1.0f, seed.width / 4);
  const float flank_away = seed.width + 0.5f + flank_reach;
  const float before =
      weigh(mean_around(p, strip_cells, seed.step - flank_away, flank_reach), shape);
  const float after =
      weigh(mean_around(p, strip_cells, seed.step + flank_away, flank_reach), shape);
  const float rise =
      weigh(mean_around(p, strip_cells, seed.step, seed.width / 2), shape) - (before + after) / 2;
  const float lopsided = fabs(before - after) / 2;

  // Cameras blur colour more than brightness, so it is judged over a wider stretch.
  const float4 lit = mean_around(p, strip_cells, seed.step, max(p->T[2], p->T[3] * seed.width));
  Added added =
      added_light(p, strip_cells, lit, seed.step, max(p->T[1], flank_away), flank_reach + 0.5f);
  if ((seed.clipped || rise > (p->dot ? 30 : p->T[33])) && !p->gate.mono) {
    // A clipped core is white or yellow. The laser's colour shows in the glow beside it.
    for (int turn = 0; turn < 2; ++turn) {
      const float reach = turn == 0 ? max(1.0f, seed.width / 8) : flank_reach;
      const float away = seed.width / 2 + turn * (reach + p->T[4]);
      const float4 glow = (mean_around(p, strip_cells, seed.step - away, reach) +
                           mean_around(p, strip_cells, seed.step + away, reach)) /
                          2;
      const Added beside =
          added_light(p, strip_cells, glow, seed.step, 2 * seed.width + 16, flank_reach + 0.5f);
      if (beside.tint > added.tint) added = beside;
    }
  }
  const Hls hls = to_hls(max(added.rgb, 0.0f), 0);
  seed.hue_deg = hls.hue_deg;
  seed.lightness = hls.lightness;
  seed.saturation = hls.saturation;
  seed.tint = p->gate.mono ? rise - lopsided : added.tint;
  seed.noise = p->T[7] * roughness + p->T[8];

  seed.doubt = (p->gate.mono ? p->T[9] + p->T[10] * roughness : p->T[12] + p->T[13] * roughness) /
               p->sensitivity;
  const float signal = min(p->T[49] * seed.tint, seed.tint + (p->gate.mono ? 0 : p->T[48] * rise));
  const float into = into_hue_window(p, hls.hue_deg);
  const float hue_margin = min(p->T[16], p->gate.hue_span_deg / 4);
  const float hue_fit = p->gate.mono || p->gate.hue_span_deg >= 360
                            ? 1
                            : ramp(min(into, p->gate.hue_span_deg - into), 0, hue_margin + 0.01f);
  const float shape_fit =
      ramp(rise - p->T[17] * lopsided, 0, p->T[18] * max(seed.tint, 1.0f) * (1 - seed.whiteness));
  seed.signal = signal * hue_fit * shape_fit;

  // Averaging a strip widens a slanted stripe by up to the strip's width.
  if (seed.width < p->width_min_px * 0.75f || seed.width > p->width_max_px + STRIP_LINES) {
    seed.verdict = VERDICT_WRONG_WIDTH;
  } else if (weigh(added.rgb, sixteenths(p->other_weight)) <
             -p->T[20] * weigh(added.rgb, sixteenths(p->laser_weight)) - p->T[21] * roughness -
                 p->T[22]) {
    seed.verdict = VERDICT_DARKENS;
  } else if (signal < p->T[23] * (seed.doubt + width_doubt(p, seed.width)) || rise <= 0) {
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
