// The kernels behind the window's inspector, which ranging never runs. They take the frame and the
// buffers that the other stages have left. Out come pictures (`render`), the pixels along a segment
// (`cross_section`), and each scan line's candidates with their verdicts (`explain` and
// `explain_classic`).

static float luma(float4 rgb) {
  const float4 bt601_weights = (float4)(0.299f, 0.587f, 0.114f, 0);
  return mix_rgb(rgb, bt601_weights);
}

// Rises from 0 at `from` to 1 at `to`.
static float ramp(float value, float from, float to) {
  return min(max((value - from) / (to - from), 0.0f), 1.0f);
}

// Returns the step at which a seed meets a line.
static float step_of_seed(__global const struct Seed* seed, int line) {
  return seed->step + seed->slope * (line - seed->line);
}

// Returns how far from its centre a seed can light a pixel of the mask.
static float mask_reach_steps(__global const struct Seed* seed) { return seed->width / 2 + 1; }

// Returns false if in_stripe_mask() is sure to be false for all the pixels from `first` to `last`.
static bool may_touch_stripe_mask(ParamsPtr p, Seeds seeds, Tracks tracks, int2 first, int2 last) {
  const int2 from = line_and_step(p, first);
  const int2 to = line_and_step(p, last);
  for (int i = from.x / STRIP_LINES * STRIP_SEEDS; i < (to.x / STRIP_LINES + 1) * STRIP_SEEDS;
       ++i) {
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const float a = step_of_seed(seeds + i, from.x);
    const float b = step_of_seed(seeds + i, to.x);
    const float reach = mask_reach_steps(seeds + i) + 1;  // The 1 covers errors of rounding.
    if (min(a, b) - reach <= to.y && max(a, b) + reach >= from.y) return true;
  }
  return false;
}

// Returns whether a pixel is lit by a seed that has passed the colour gate.
OUTLINED bool in_stripe_mask(ParamsPtr p, ShotPixels shot, Seeds seeds, Tracks tracks, int2 at) {
  const float flank_margin_steps = 1.5f;  // The flanks lie a width plus this from the centre.
  const float min_height_divisor = 3;     // A pixel is lit if it adds a third of the seed's height.
  const int2 position = line_and_step(p, at);
  const int strip = position.x / STRIP_LINES;
  const float4 laser = channel_weights(p->laser_weight);
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i) {
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const float step = step_of_seed(seeds + i, position.x);
    if (fabs(position.y - step) > mask_reach_steps(seeds + i)) continue;
    const int before =
        clamp(nearest_int(step - seeds[i].width - flank_margin_steps), 0, p->steps - 1);
    const int after =
        clamp(nearest_int(step + seeds[i].width + flank_margin_steps), 0, p->steps - 1);
    const float4 background = (rgb_at(p, shot, pixel_of(p, position.x, before)) +
                               rgb_at(p, shot, pixel_of(p, position.x, after))) /
                              2;
    const float4 added = rgb_at(p, shot, at) - background;
    if (max(mix_rgb(added, laser), tint_of(p, added)) > seeds[i].height / min_height_divisor)
      return true;
  }
  return false;
}

// Returns the search's highest response at a pixel as a grey level. Each broader scale counts half
// as much, and a square root makes faint responses visible.
static float response_level(ParamsPtr p, BandValues responses, int2 at) {
  enum { WHITE_RESPONSE_LEVELS = 100 };  // A response this high is drawn white.
  const int2 position = line_and_step(p, at);
  const int strip = position.x / STRIP_LINES;
  if (position.y < p->first_step || position.y >= p->end_step) return 0;
  if (strip < p->first_tile * TILE_STRIPS || strip >= p->end_tile * TILE_STRIPS) return 0;
  int highest = 0;
  for (int scale = 0; scale < SCALES; ++scale) {
    const int step = max(position.y - p->first_step - (1 << scale) / 2, 0);
    const int slot = response_slot(step / BAND_STEPS, scale, step % BAND_STEPS >> scale);
    highest = max(highest, responses[slot * p->strips + strip] >> scale);
  }
  return MAX_LEVEL * sqrt(ramp(highest, CELL_SCALE, WHITE_RESPONSE_LEVELS * CELL_SCALE));
}

static float4 view_pixel(ParamsPtr p, int view, ShotPixels shot, StepRanges ranges, Seeds seeds,
                         Tracks tracks, BandValues responses, int2 at) {
  switch (view) {
    case VIEW_COLOUR: return lit_rgb_at(p, shot.bytes, at);
    case VIEW_GREY: return luma(lit_rgb_at(p, shot.bytes, at));
    case VIEW_RESPONSE: return response_level(p, responses, at);
    default:
      if (!is_searched(p, ranges, at)) return 0;
      if (p->classic)
        return gate_verdict(p, pixel_hls(p, shot, at)) == VERDICT_CHOSEN ? MAX_LEVEL : 0;
      return in_stripe_mask(p, shot, seeds, tracks, at) ? MAX_LEVEL : 0;
  }
}

// Returns the first pixel of the frame that an output pixel covers.
static int2 first_covered(int4 region, int2 size, int2 out) {
  return region.xy + out * region.zw / size;
}

// Draws the `region` (x, y, width, height) of a view into a picture of `size`. The colour and grey
// views are shrunk by averaging. The mask and the response are shrunk by their maximum, so that a
// thin stripe does not fade. Each work-item draws a square of RENDER_BLOCK_PX, because the stripe's
// mask is black in nearly every such square, which one test can tell.
__kernel void render(ParamsPtr p, Bytes bytes, Bytes dark, StepRanges ranges, Seeds seeds,
                     Tracks tracks, BandValues responses, int view, int4 region, int2 size,
                     __global uchar4* restrict rgba) {
  const int2 block = (int2)(get_global_id(0), get_global_id(1)) * (int)RENDER_BLOCK_PX;
  if (block.x >= size.x) return;
  const int2 block_end = min(block + (int)RENDER_BLOCK_PX, size);
  if (view == VIEW_MASK && !p->classic &&
      !may_touch_stripe_mask(p, seeds, tracks,
                             clamp_to_frame(p, first_covered(region, size, block)),
                             clamp_to_frame(p, first_covered(region, size, block_end)))) {
    for (int y = block.y; y < block_end.y; ++y) {
      for (int x = block.x; x < block_end.x; ++x)
        rgba[y * size.x + x] = (uchar4)(0, 0, 0, MAX_LEVEL);
    }
    return;
  }

  for (int2 out = block; out.y < block_end.y; ++out.y) {
    for (out.x = block.x; out.x < block_end.x; ++out.x) {
      const int2 first = first_covered(region, size, out);
      const int2 end = max(first_covered(region, size, out + 1), first + 1);
      float4 sum = 0;
      float4 highest = 0;
      for (int y = first.y; y < end.y; ++y) {
        for (int x = first.x; x < end.x; ++x) {
          const float4 shown = view_pixel(p, view, (ShotPixels){bytes, dark}, ranges, seeds, tracks,
                                          responses, clamp_to_frame(p, (int2)(x, y)));
          sum += shown;
          highest = max(highest, shown);
        }
      }
      const float4 shown =
          view <= VIEW_GREY ? sum / ((end.x - first.x) * (end.y - first.y)) : highest;
      rgba[out.y * size.x + out.x] =
          convert_uchar4(convert_int4((float4)(shown.xyz + 0.5f, MAX_LEVEL)));
    }
  }
}

// A single work-item writes x, y, RGB and HLS for each pixel of a segment. All eight values are -1
// for a pixel outside the frame.
__kernel void cross_section(ParamsPtr p, Bytes bytes, int4 ends,
                            __global float8* restrict samples) {
  int i = 0;
  for (Bresenham walk = start_bresenham((struct Box){ends.x, ends.y, ends.z, ends.w});
       walk.remaining > 0; advance(&walk)) {
    const int2 at = walk.at;
    float8 sample = -1;
    if (at.x >= 0 && at.y >= 0 && at.x < p->pixels.width && at.y < p->pixels.height) {
      const float4 rgb = lit_rgb_at(p, bytes, at);
      const Hls hls = to_hls(rgb, min_pixel_chroma);
      sample = (float8)(convert_float2(at), rgb.xyz / MAX_LEVEL, hls.hue_deg, hls.lightness,
                        hls.saturation);
    }
    samples[i++] = sample;
  }
}

// Reports what became of a seed on one scan line, which meets it at the (line, step) `at`. For an
// accepted seed it repeats the later stages' tests to find which one, if any, kept it from being
// the line's `point`.
static struct CandidateReport report_seed(ParamsPtr p, Weights weights, Hits hits,
                                          struct OutputPoint point,
                                          __global const struct Seed* seed,
                                          __global const struct Track* track,
                                          struct SeedDecision decision, int2 at) {
  // The line's point belongs to this seed if it lies within the seed's width plus this.
  const float match_margin_px = 2;
  const int line = p->dot ? nearest_int(seed->line) : at.x;
  const float2 position = position_of(p, line, at.y);
  struct CandidateReport report = {
      decision.verdict,         position.x,           position.y,     seed->width,
      seed->height / MAX_LEVEL, decision.probability, track->hue_deg, track->lightness,
      track->saturation,        seed->washed_out};
  if (decision.verdict != VERDICT_CHOSEN) return report;
  const int rank = continuing_rank(p, hits, line, at.y, 2 * seed->width);
  if (rank < 0) {
    report.verdict = VERDICT_TOO_FAINT;
    return report;
  }
  const ImagePoint hit = hit_as_point(p, hits, rank, line);
  const float2 chosen = (float2)(point.u_px, point.v_px);
  report.width_px = hit.width;
  report.intensity = hit.height / MAX_LEVEL;
  if (hit.width < p->width_min_px || hit.width > p->width_max_px) {
    report.verdict = VERDICT_WRONG_WIDTH;
  } else if (!p->dot && FIRST_LANE(smoothed_hit(p, weights, hits, rank, line).step) == NO_STEP) {
    report.verdict = VERDICT_UNSUPPORTED;
  } else if (point.status_and_clipped == STATUS_AMBIGUOUS) {
    report.verdict = VERDICT_TIED;
  } else if (distance(chosen, position) <= seed->width + match_margin_px) {
    report.u_px = chosen.x;
    report.v_px = chosen.y;
  } else {
    report.verdict = VERDICT_OUTRANKED;
  }
  return report;
}

// Each work-item walks one scan line, and reports the first STRIP_SEEDS seeds that it meets. The
// entries that are left over get VERDICT_NONE.
__kernel void explain(ParamsPtr p, Weights weights, Segments segments, Seeds seeds, Tracks tracks,
                      SeedDecisions decisions, Hits hits,
                      __global const struct OutputPoint* restrict points,
                      __global struct CandidateReport* restrict reports) {
  const float min_signal_to_noise = 4;  // A rejected seed is listed only if it is this clear.
  const int i = get_global_id(0);
  if (i >= p->scan_lines) return;

  int count = 0;
  int last_seed = -1;
  bool has_chosen = false;
  for (Bresenham walk = start_bresenham(segments[i]); walk.remaining > 0 && count < STRIP_SEEDS;
       advance(&walk)) {
    const int2 at = line_and_step(p, walk.at);
    const bool stays_on_line = line_and_step(p, walk.extent).x == 0;
    if (!stays_on_line && !in_roi(p, walk.at)) continue;
    const int direction = line_and_step(p, walk.sign).y;
    int steps_to_next_seed = walk.remaining;
    // A pointer's spot may have made a seed only in a neighbouring strip, so those are tried too.
    for (int slot = 0; slot < (p->dot ? SLOT_STRIPS : 1) * STRIP_SEEDS && count < STRIP_SEEDS;
         ++slot) {
      const int s = seed_in_slot(at.x, slot);
      if (s < 0 || s >= p->strips * STRIP_SEEDS) continue;
      if (slot >= STRIP_SEEDS && (has_chosen || decisions[s].verdict != VERDICT_CHOSEN)) continue;
      if (seeds[s].verdict == VERDICT_NONE) continue;
      const int ahead =
          direction * (nearest_int(FIRST_LANE(expected_step(seeds, decisions, s, at.x))) - at.y);
      if (ahead > 0) steps_to_next_seed = min(steps_to_next_seed, ahead);
      if (ahead != 0 || s == last_seed || !in_roi(p, walk.at)) continue;
      // Faint peaks that the screening network rejected are noise, and would only crowd the list.
      if (seeds[s].verdict == VERDICT_UNLIKELY &&
          seeds[s].height < min_signal_to_noise * seeds[s].noise)
        continue;
      last_seed = s;
      const struct CandidateReport report =
          report_seed(p, weights, hits, points[i], seeds + s, tracks + s, decisions[s], at);
      // Two seeds of one stripe lead to the same point, which is listed once.
      if (has_chosen && report.verdict == VERDICT_CHOSEN) continue;
      has_chosen |= report.verdict == VERDICT_CHOSEN;
      reports[i * STRIP_SEEDS + count++] = report;
    }
    // A walk along one line meets nothing until the next seed, and jumps to the pixel before it.
    if (stays_on_line) {
      walk.at += line_and_step(p, (int2)(0, direction * (steps_to_next_seed - 1)));
      walk.remaining -= steps_to_next_seed - 1;
    }
  }
  for (; count < STRIP_SEEDS; ++count) reports[i * STRIP_SEEDS + count].verdict = VERDICT_NONE;
}

// Each work-item reports the classic detector's only candidate on one scan line: the run that won,
// or else the lightest pixel with the reason why it failed.
__kernel void explain_classic(ParamsPtr p, Bytes bytes, Bytes dark, StepRanges ranges,
                              Segments segments,
                              __global struct CandidateReport* restrict reports) {
  const int i = get_global_id(0);
  if (i >= p->scan_lines) return;
  const ShotPixels shot = {bytes, dark};
  PixelRun run = best_run(p, shot, ranges, segments[i]);
  const bool won = run.pixels > 0;
  for (Bresenham walk = start_bresenham(segments[i]); !won && walk.remaining > 0; advance(&walk)) {
    if (!is_searched(p, ranges, walk.at)) continue;
    const float lightness = pixel_hls(p, shot, walk.at).lightness;
    if (run.pixels == 0 || lightness > run.lightness)
      run = (PixelRun){walk.at, walk.at, walk.at, lightness, 1};
  }
  for (int n = 0; n < STRIP_SEEDS; ++n) reports[i * STRIP_SEEDS + n].verdict = VERDICT_NONE;
  if (run.pixels == 0) return;
  const Hls hls = pixel_hls(p, shot, run.lightest);
  const ImagePoint centre = measure_run(p, shot, run, direction_of(segments[i]));
  const int verdict =
      won || gate_verdict(p, hls) != VERDICT_CHOSEN ? gate_verdict(p, hls) : VERDICT_WRONG_WIDTH;
  reports[i * STRIP_SEEDS] = (struct CandidateReport){
      verdict, centre.pixel.x, centre.pixel.y, centre.width,  centre.height / MAX_LEVEL,
      NAN,     hls.hue_deg,    hls.lightness,  hls.saturation};
}
