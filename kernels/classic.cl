// The textbook detector, which is kept for comparison. A frame and its scan lines go in, and one
// point for each scan line comes out. Each pixel is tested on its own colour, the unbroken run of
// passing pixels that holds the lightest pixel wins, and the point is the middle of that run.

typedef __global const struct StepRange* restrict StepRanges;

// Returns whether a pixel is in the region of interest, and at a step where the laser can appear.
static bool is_searched(ParamsPtr p, StepRanges ranges, int2 at) {
  if (!in_roi(p, at)) return false;
  const int2 position = line_and_step(p, at);
  const struct StepRange range = ranges[position.x / STRIP_LINES];
  return position.y >= range.first && position.y <= range.last;
}

static Hls pixel_hls(ParamsPtr p, ShotPixels shot, int2 at) {
  // This is rgb_at() without the cost of a call for every pixel.
  const float4 rgb = subtract_background(p, shot, at, lit_rgb_at(p, shot.bytes, at));
  return to_hls(p->dark.subtracted ? max(rgb - (float)PEDESTAL_LEVEL, 0.0f) : rgb,
                min_pixel_chroma);
}

// Consecutive pixels of a scan line that all pass the gate.
typedef struct {
  int2 first;
  int2 last;
  int2 lightest;
  float lightness;  // That of the lightest pixel.
  int pixels;       // 0 if there is no run.
} PixelRun;

static float2 middle_of(PixelRun run) { return convert_float2(run.first + run.last) / 2; }

// Returns whether run `a` is preferred to `b`: by lightness, or by position if the user asked for
// the nearest or the farthest stripe.
static bool run_outranks(ParamsPtr p, PixelRun a, PixelRun b) {
  if (b.pixels == 0) return true;
  if (p->peak == PEAK_BEST) return a.lightness > b.lightness;
  const float2 apart = middle_of(a) - middle_of(b);
  return (p->by_rows ? apart.x : apart.y) * p->nearer_step * (p->peak == PEAK_NEAREST ? 1 : -1) > 0;
}

// Returns the lightness that a pixel needs in mono, where no colour sets the stripe apart. It is
// halfway between the scan line's mean and its lightest pixel.
static float mono_threshold(ParamsPtr p, ShotPixels shot, StepRanges ranges, struct Box segment) {
  const float min_contrast = 0.1f;  // In lightness. It keeps noise from passing on an even line.
  float sum = 0;
  float lightest = 0;
  int count = 0;
  for (Bresenham walk = start_bresenham(segment); walk.remaining > 0; advance(&walk)) {
    if (!is_searched(p, ranges, walk.at)) continue;
    const float lightness = pixel_hls(p, shot, walk.at).lightness;
    sum += lightness;
    lightest = max(lightest, lightness);
    ++count;
  }
  const float mean = sum / max(count, 1);
  return mean + max((lightest - mean) / 2, min_contrast);
}

// Walks a scan line, and returns the preferred run among those within the user's limits on width.
static PixelRun best_run(ParamsPtr p, ShotPixels shot, StepRanges ranges, struct Box segment) {
  const float min_lightness = p->gate.mono ? mono_threshold(p, shot, ranges, segment) : 0;
  PixelRun best = {.pixels = 0};
  PixelRun run = {.pixels = 0};
  // The loop runs once more than there are pixels, to close the last run.
  for (Bresenham walk = start_bresenham(segment); walk.remaining >= 0; advance(&walk)) {
    Hls hls = {0};
    bool passes = walk.remaining > 0 && is_searched(p, ranges, walk.at);
    if (passes) {
      hls = pixel_hls(p, shot, walk.at);
      passes = hls.lightness >= min_lightness && gate_verdict(p, hls) == VERDICT_CHOSEN;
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

// Returns a run's centre, width and height. The height is taken above the pixels that lie two
// beyond each end. `direction` is the scan line's unit vector.
static ImagePoint measure_run(ParamsPtr p, ShotPixels shot, PixelRun run, float2 direction) {
  if (run.pixels == 0) return (ImagePoint){false};
  const float4 laser = channel_weights(p->laser_weight);
  // This is the distance between consecutive pixels of the scan line: 1, or up to √2 on a diagonal.
  const float pitch = 1 / max(max(fabs(direction.x), fabs(direction.y)), 0.5f);
  const int2 beyond = convert_int2_rte(direction * (2 * pitch));
  const float4 background = (rgb_at(p, shot, clamp_to_frame(p, run.first - beyond)) +
                             rgb_at(p, shot, clamp_to_frame(p, run.last + beyond))) /
                            2;
  const float height = max(mix_rgb(rgb_at(p, shot, run.lightest) - background, laser), 0.0f);
  const bool clipped = mix_rgb(lit_rgb_at(p, shot.bytes, run.lightest), laser) >= CLIPPED_LEVEL;
  // Both ends of the run are known to a whole pixel, and the threshold moves them by as much again.
  const float sigma_pitches = 0.4f;
  const float sigma_px = sigma_pitches * pitch;
  return (ImagePoint){true,   middle_of(run),     sigma_px, 1 + run.lightness,
                      height, run.pixels * pitch, clipped};
}

// Each work-item writes the point of one scan line.
__kernel void classic(ParamsPtr p, Bytes bytes, Bytes dark, StepRanges ranges, Segments segments,
                      __global struct OutputPoint* restrict points) {
  bytes += bytes_before(p);
  points += points_before(p);

  const int i = get_global_id(0);
  if (i >= p->scan_lines) return;
  const ShotPixels shot = {bytes, dark};
  const float2 direction = direction_of(segments[i]);
  const ImagePoint centre = measure_run(p, shot, best_run(p, shot, ranges, segments[i]), direction);
  Choice choice = no_choice();
  consider_candidate(p, &choice, broadcast_point(centre), direction);
  store_choice(p, &choice, i, 1, points);
}

// Runs in place of locate(), so that spot() can find a pointer by the classic rule. Each work-item
// writes one line's best run as a hit.
__kernel void classic_hits(ParamsPtr p, Bytes bytes, Bytes dark, StepRanges ranges,
                           __global float* restrict hits) {
  bytes += bytes_before(p);
  hits += hit_values_before(p);

  const int line = get_global_id(0);
  if (line >= p->lines) return;
  const ShotPixels shot = {bytes, dark};
  const int2 from = pixel_of(p, line, 0);
  const int2 to = pixel_of(p, line, p->steps - 1);
  const PixelRun run = best_run(p, shot, ranges, (struct Box){from.x, from.y, to.x, to.y});
  const ImagePoint centre = measure_run(p, shot, run, position_of(p, 0, 1));
  HIT_FIELD(p, hits, 1, line, score) = 0;
#define OWN(name) HIT_FIELD(p, hits, 0, line, name)
  // The score is raised to a high power, so that only spots of almost equal lightness tie.
  enum { SCORE_POWER = 16 };
  OWN(score) = centre.found ? pown(centre.score, SCORE_POWER) : 0;
  OWN(step) = p->by_rows ? centre.pixel.x : centre.pixel.y;
  OWN(height) = max(centre.height, 1.0f);
  OWN(width) = centre.width;
  OWN(sigma) = centre.sigma_px;
  OWN(clipped) = centre.clipped;
  OWN(crowded) = 0;
  OWN(probability) = 0;
#undef OWN
}
