// The textbook detector: a pixel passes on its own colour, the lightest passing pixel wins, and the
// point is the middle of its unbroken run.

typedef __global const struct Stretch* restrict Stretches;

static bool is_searched(Setup p, Stretches stretches, int2 at) {
  if (!in_roi(p, at)) return false;
  const int2 place = line_and_step(p, at);
  const struct Stretch stretch = stretches[place.x / STRIP_LINES];
  return place.y >= stretch.first && place.y <= stretch.last;
}

static Hls pixel_hls(Setup p, Picture picture, int2 at) {
  const float4 rgb = rgb_at(p, picture, at);
  return to_hls(p->dark.subtracted ? max(rgb - (float)PEDESTAL_LEVEL, 0.0f) : rgb,
                least_pixel_chroma);
}

typedef struct {
  int2 first;
  int2 last;
  int2 lightest;
  float lightness;
  int pixels;
} PixelRun;

static float2 middle_of(PixelRun run) { return convert_float2(run.first + run.last) / 2; }

static bool run_outranks(Setup p, PixelRun a, PixelRun b) {
  if (b.pixels == 0) return true;
  if (p->peak == PEAK_BEST) return a.lightness > b.lightness;
  const float2 apart = middle_of(a) - middle_of(b);
  return (p->by_rows ? apart.x : apart.y) * p->nearer_step * (p->peak == PEAK_NEAREST ? 1 : -1) > 0;
}

// In mono no colour sets the stripe apart, so a pixel must be nearer the line's lightest than its
// mean.
static float mono_threshold(Setup p, Picture picture, Stretches stretches, struct Box segment) {
  float sum = 0;
  float lightest = 0;
  int count = 0;
  for (Walk walk = start_walk(segment); walk.remaining > 0; advance(&walk)) {
    if (!is_searched(p, stretches, walk.at)) continue;
    const float lightness = pixel_hls(p, picture, walk.at).lightness;
    sum += lightness;
    lightest = max(lightest, lightness);
    ++count;
  }
  const float mean = sum / max(count, 1);
  return mean + max((lightest - mean) / 2, 0.1f);
}

static PixelRun best_run(Setup p, Picture picture, Stretches stretches, struct Box segment) {
  const float least_lightness = p->gate.mono ? mono_threshold(p, picture, stretches, segment) : 0;
  PixelRun best = {.pixels = 0};
  PixelRun run = {.pixels = 0};
  // One turn more than there are pixels, to close the last run.
  for (Walk walk = start_walk(segment); walk.remaining >= 0; advance(&walk)) {
    Hls hls = {0};
    bool passes = walk.remaining > 0 && is_searched(p, stretches, walk.at);
    if (passes) {
      hls = pixel_hls(p, picture, walk.at);
      passes = hls.lightness >= least_lightness && gate_verdict(p, hls) == VERDICT_CHOSEN;
    }
    if (passes) {
      if (run.pixels == 0) run = (PixelRun){walk.at, walk.at, walk.at, hls.lightness, 0};
      if (hls.lightness > run.lightness)
        run = (PixelRun){run.first, run.last, walk.at, hls.lightness, run.pixels};
      run.last = walk.at;
      ++run.pixels;
    } else if (run.pixels > 0) {
      const bool fits = run.pixels >= p->width_min_px && run.pixels <= p->width_max_px;
      if (fits && run_outranks(p, run, best)) best = run;
      run.pixels = 0;
    }
  }
  return best;
}

static Sighting sight_run(Setup p, Picture picture, PixelRun run, float2 direction) {
  if (run.pixels == 0) return (Sighting){false};
  const float4 laser = sixteenths(p->laser_weight);
  const float pitch = 1 / max(max(fabs(direction.x), fabs(direction.y)), 0.5f);
  const int2 beyond = convert_int2_rte(direction * (2 * pitch));
  const float4 behind = (rgb_at(p, picture, within_frame(p, run.first - beyond)) +
                         rgb_at(p, picture, within_frame(p, run.last + beyond))) /
                        2;
  const float height = max(weigh(rgb_at(p, picture, run.lightest) - behind, laser), 0.0f);
  const bool clipped = weigh(seen_at(p, picture.bytes, run.lightest), laser) >= CLIPPED_LEVEL;
  // Both ends of the run are known to a whole pixel, and the threshold moves them by as much again.
  const float sigma_px = 0.4f * pitch;
  return (Sighting){true,   middle_of(run),     sigma_px, 1 + run.lightness,
                    height, run.pixels * pitch, clipped};
}

// A work-item for each scan line.
__kernel void classic(Setup p, Bytes bytes, Bytes dark, Stretches stretches, Segments segments,
                      __global struct Reading* restrict readings) {
  const int i = get_global_id(0);
  if (i >= p->scan_lines) return;
  const Picture picture = {bytes, dark};
  const float2 direction = direction_of(segments[i]);
  const Sighting sighting =
      sight_run(p, picture, best_run(p, picture, stretches, segments[i]), direction);
  Choice choice = no_choice();
  consider(p, &choice, in_lanes(sighting), direction);
  readings[i] = sole_reading(choice);
}

// Stands in for locate(), so that spot() can find a pointer by the classic rule. A work-item for
// each line.
__kernel void classic_hits(Setup p, Bytes bytes, Bytes dark, Stretches stretches,
                           __global float* restrict hits) {
  const int line = get_global_id(0);
  if (line >= p->lines) return;
  const Picture picture = {bytes, dark};
  const int2 from = pixel_of(p, line, 0);
  const int2 to = pixel_of(p, line, p->steps - 1);
  const PixelRun run = best_run(p, picture, stretches, (struct Box){from.x, from.y, to.x, to.y});
  const Sighting sighting = sight_run(p, picture, run, place_of(p, 0, 1));
  HIT_FIELD(p, hits, 1, line, score) = 0;
#define OWN(name) HIT_FIELD(p, hits, 0, line, name)
  // Lightness is raised to a high power, so that only spots of all but equal lightness tie.
  OWN(score) = sighting.found ? pown(sighting.score, 16) : 0;
  OWN(step) = p->by_rows ? sighting.place.x : sighting.place.y;
  OWN(height) = max(sighting.height, 1.0f);
  OWN(width) = sighting.width;
  OWN(sigma) = sighting.sigma_px;
  OWN(clipped) = sighting.clipped;
  OWN(crowded) = 0;
#undef OWN
}
