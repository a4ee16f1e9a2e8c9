// Classifies each strip's best peaks: the colour of the light that they add, and how much each says
// for a laser.

// The light that a ridge adds to its surroundings.
typedef struct {
  float4 rgb;
  float tint;  // How much more of it is in the laser's channel than a lighter surface would add.
} Added;

// A ridge's flanks are the cells within flank_reach() of the steps flank_away() to each side.
static float flank_reach(float width) { return max(1.0f, width / 4); }
static float flank_away(float width) { return width + 0.5f + flank_reach(width); }
// Cameras blur colour more than brightness, so it is judged over a wider stretch.
static float colour_flank_away(float width) { return max(5.0f, flank_away(width)); }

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
  const float doubt =
      fabs(weigh(before - after, tint)) / 4 + 0.1f * max(unlike.x, max(unlike.y, unlike.z));
  return (Added){lit - behind, min(weigh(lit - behind, tint), weigh(lit - behind, laser)) - doubt};
}

INLINE Added light_on_ridge(Setup p, Cells strip_cells, float step, float width) {
  const float4 lit = mean_around(p, strip_cells, step, max(2.0f, 0.8f * width));
  return added_light(p, strip_cells, lit, step, colour_flank_away(width),
                     flank_reach(width) + 0.5f);
}

// A clipped core is white or yellow. The laser's colour shows in the glow at its edge, or beyond.
static Added most_tinted(Setup p, Cells strip_cells, struct Seed seed, Added added) {
  for (int turn = 0; turn < 2; ++turn) {
    const float reach = turn == 0 ? max(1.0f, seed.width / 8) : flank_reach(seed.width);
    const float away = seed.width / 2 + turn * (reach + 1.35f);
    const float4 glow = mean_around(p, strip_cells, seed.step - away, reach) +
                        mean_around(p, strip_cells, seed.step + away, reach);
    const Added beside = added_light(p, strip_cells, glow / 2, seed.step, 2 * seed.width + 16,
                                     flank_reach(seed.width) + 0.5f);
    if (beside.tint > added.tint) added = beside;
  }
  return added;
}

// A ridge against its flanks, by the brightness that gives it its shape.
typedef struct {
  float4 core;
  float ground;    // The flanks' mean.
  float rise;      // Of the core over that.
  float lopsided;  // Half the difference between the flanks.
} Stance;

static Stance stance_of(Setup p, Cells strip_cells, struct Seed seed) {
  const float4 shape = shape_weights(p, seed);
  const float away = flank_away(seed.width);
  const float reach = flank_reach(seed.width);
  const float before = weigh(mean_around(p, strip_cells, seed.step - away, reach), shape);
  const float after = weigh(mean_around(p, strip_cells, seed.step + away, reach), shape);
  const float4 core = mean_around(p, strip_cells, seed.step, seed.width / 2);
  const float ground = (before + after) / 2;
  return (Stance){core, ground, weigh(core, shape) - ground, fabs(before - after) / 2};
}

// The signs that a ridge is a thing, such as a rim, a pole or a printed line, and not light.
static float thing_doubt(Setup p, Cells strip_cells, struct Seed seed, Stance stance, float4 added,
                         float roughness) {
  // Its flanks are its own shadow or outline, if both it and the world beyond are much brighter.
  const float4 shape = shape_weights(p, seed);
  const float away = 2 * colour_flank_away(seed.width);
  const float reach = 2 * flank_reach(seed.width);
  const float beyond = max(weigh(mean_around(p, strip_cells, seed.step - away, reach), shape),
                           weigh(mean_around(p, strip_cells, seed.step + away, reach), shape));
  // A rise in the laser's colour counts for less: that is also how a stripe on a dark rail looks.
  const float rise = stance.rise - (p->gate.mono ? 0 : seed.tint / 2);
  const float outlined = max(min(beyond - stance.ground, rise) - shading_levels, 0.0f);
  if (p->gate.mono) return mono_doubt_per_outline * outlined;

  const float darkened = max(-min(added.x, min(added.y, added.z)) - roughness, 0.0f);
  // Grey before green also adds red, but it adds green too, and is not red itself.
  const float4 other = sixteenths(p->other_weight);
  const float off_colour = weigh(stance.core, other - sixteenths(p->laser_weight)) + least_lit_tint;
  const float pale = max(min(off_colour, weigh(added, other)), 0.0f);
  return doubt_per_outline * outlined + doubt_per_darkening * darkened + doubt_per_paleness * pale +
         doubt_per_lopsidedness * stance.lopsided;
}

// 1 well inside the hue window, falling to 0 at its edges.
static float hue_fit(Setup p, float hue_deg) {
  const float span_deg = p->gate.hue_span_deg;
  if (p->gate.mono || span_deg >= 360) return 1;
  const float into_deg = into_hue_window(p, hue_deg);
  return ramp(min(into_deg, span_deg - into_deg), 0, min(hue_margin_deg, span_deg / 4) + 0.01f);
}

// Stripes are wide where they are near, and then they are bright. Wide and faint is clutter.
static float width_doubt(Setup p, float width) {
  const float beyond = max(width - thin_px, 0.0f);
  return doubt_per_px * beyond / (1 + beyond / doubt_levels_off_px) / p->sensitivity;
}

static struct Seed classify_peak(Setup p, Cells strip_cells, Peak peak, float roughness) {
  struct Seed seed = measure_ridge(p, strip_cells, peak);
  const Stance stance = stance_of(p, strip_cells, seed);
  const float rise = stance.rise;
  Added added = light_on_ridge(p, strip_cells, seed.step, seed.width);
  if ((seed.clipped || rise > (p->dot ? glaring_spot_rise : glaring_rise)) && !p->gate.mono)
    added = most_tinted(p, strip_cells, seed, added);

  const Hls hls = to_hls(max(added.rgb, 0.0f), 0);
  seed.hue_deg = hls.hue_deg;
  seed.lightness = hls.lightness;
  seed.saturation = hls.saturation;
  seed.tint = p->gate.mono ? rise - stance.lopsided : added.tint;
  // A cell has the noise of a pixel over the root of STRIP_LINES.
  seed.noise = 3 * roughness + 0.5f;
  seed.doubt = (p->gate.mono ? mono_doubt_floor + mono_doubt_per_roughness * roughness
                             : doubt_floor + doubt_per_roughness * roughness) /
               p->sensitivity;
  const float signal = min(2 * seed.tint, seed.tint + (p->gate.mono ? 0 : rise_credit * rise));
  // A laser that tints a place this much also brightens it, on both sides.
  const float shape_fit =
      ramp(rise - stance.lopsided / 2, 0, max(seed.tint, 1.0f) * (1 - seed.whiteness) / 2);
  const float gained = weigh(added.rgb, sixteenths(p->laser_weight));
  const float lost = -weigh(added.rgb, sixteenths(p->other_weight)) - 2 * roughness - 1;
  seed.signal = signal * hue_fit(p, hls.hue_deg) * shape_fit;
  seed.darkens = lost > doubtful_darkening * gained;

  // Averaging a strip widens a slanted stripe by up to the strip's width.
  if (seed.width < p->width_min_px * 0.75f || seed.width > p->width_max_px + STRIP_LINES) {
    seed.verdict = VERDICT_WRONG_WIDTH;
  } else if (lost > paint_darkening * gained) {
    seed.verdict = VERDICT_DARKENS;
  } else if (signal < faintest_seed * (seed.doubt + width_doubt(p, seed.width)) || rise <= 0) {
    seed.verdict = VERDICT_TOO_FAINT;
  } else {
    seed.verdict = gate_verdict(p, hls);
  }
  if (seed.verdict == VERDICT_CHOSEN)
    seed.doubt += thing_doubt(p, strip_cells, seed, stance, added.rgb, roughness) / p->sensitivity;
  return seed;
}

static struct Seed seed_of(Setup p, Cells cells, BandValues roughness, int strip,
                           struct Stretch stretch, int key) {
  const struct Seed none = {VERDICT_NONE};
  if (key == 0) return none;
  const Peak peak = unpack_peak(p, key >> 16, key & 0xffff);
  const float rough = roughness_near(p, roughness, strip, peak.band);
  if (peak.scale == 0 && peak.response <= faintest_fine_peak * CELL_SCALE * rough / p->sensitivity)
    return none;
  const struct Seed seed = classify_peak(p, cells + cell_index(p, strip, 0), peak, rough);
  return seed.step < stretch.first || seed.step > stretch.last ? none : seed;
}

#if WIDE
// A work-item for each strip.
__kernel void classify(Setup p, __global const struct Stretch* restrict stretches, Cells cells,
                       BandValues peaks, BandValues roughness,
                       __global struct Seed* restrict seeds) {
  const int strip = get_global_id(0);
  int keys[STRIP_SEEDS];
  vstore4(strongest_peaks(p, peaks, strip, stretches[strip], 0, 1), 0, keys);
  for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
    seeds[strip * STRIP_SEEDS + rank] =
        seed_of(p, cells, roughness, strip, stretches[strip], keys[rank]);
  }
}
#endif
