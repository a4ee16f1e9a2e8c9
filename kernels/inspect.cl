// What the window shows of the other kernels' work. Ranging runs none of this.

static float luma(float4 rgb) { return weigh(rgb, (float4)(0.299f, 0.587f, 0.114f, 0)); }

// Whether a pixel is lit by a ridge whose colour passed the gate.
static bool in_stripe_mask(Setup p, Picture picture, Seeds seeds, Tracks tracks, int2 at) {
  const int2 place = line_and_step(p, at);
  const int strip = place.x / STRIP_LINES;
  const float4 laser = sixteenths(p->laser_weight);
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i) {
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const float step = seeds[i].step + seeds[i].slope * (place.x - seeds[i].line);
    if (fabs(place.y - step) > seeds[i].width / 2 + 1) continue;
    const int before = clamp(nearest_int(step - seeds[i].width - 1.5f), 0, p->steps - 1);
    const int after = clamp(nearest_int(step + seeds[i].width + 1.5f), 0, p->steps - 1);
    const float4 behind = (rgb_at(p, picture, pixel_of(p, place.x, before)) +
                           rgb_at(p, picture, pixel_of(p, place.x, after))) /
                          2;
    const float4 added = rgb_at(p, picture, at) - behind;
    if (max(weigh(added, laser), tint_of(p, added)) > seeds[i].height / 3) return true;
  }
  return false;
}

// The coarse search's response at a pixel, on a scale that lifts the faint.
static float response_level(Setup p, BandValues responses, int2 at) {
  const int2 place = line_and_step(p, at);
  const int strip = place.x / STRIP_LINES;
  if (place.y < p->first_step || place.y >= p->end_step) return 0;
  if (strip < p->first_tile * TILE_STRIPS || strip >= p->end_tile * TILE_STRIPS) return 0;
  int most = 0;
  for (int scale = 0; scale < SCALES; ++scale) {
    const int step = max(place.y - p->first_step - (1 << scale) / 2, 0);
    const int slot = response_slot(step / BAND_STEPS, scale, step % BAND_STEPS >> scale);
    most = max(most, responses[slot * p->strips + strip] >> scale);
  }
  return 255 * sqrt(ramp(most, CELL_SCALE, 100 * CELL_SCALE));
}

static float4 view_pixel(Setup p, int view, Picture picture, Stretches stretches, Seeds seeds,
                         Tracks tracks, BandValues responses, int2 at) {
  switch (view) {
    case VIEW_COLOUR: return seen_at(p, picture.bytes, at);
    case VIEW_GREY: return luma(seen_at(p, picture.bytes, at));
    case VIEW_RESPONSE: return response_level(p, responses, at);
    default:
      if (!is_searched(p, stretches, at)) return 0;
      if (p->classic) return gate_verdict(p, pixel_hls(p, picture, at)) == VERDICT_CHOSEN ? 255 : 0;
      return in_stripe_mask(p, picture, seeds, tracks, at) ? 255 : 0;
  }
}

// A work-item for each pixel of the output. Pictures shrink by their mean; the mask and the
// response by their maximum, so that a thin stripe does not fade.
__kernel void render(Setup p, Bytes bytes, Bytes dark, Stretches stretches, Seeds seeds,
                     Tracks tracks, BandValues responses, int view, int4 region, int2 size,
                     __global uchar4* restrict rgba) {
  const int2 out = (int2)(get_global_id(0), get_global_id(1));
  if (out.x >= size.x) return;

  const int2 first = region.xy + out * region.zw / size;
  const int2 end = max(region.xy + (out + 1) * region.zw / size, first + 1);
  float4 sum = 0;
  float4 most = 0;
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      const float4 shown = view_pixel(p, view, (Picture){bytes, dark}, stretches, seeds, tracks,
                                      responses, within_frame(p, (int2)(x, y)));
      sum += shown;
      most = max(most, shown);
    }
  }
  const float4 shown = view <= VIEW_GREY ? sum / ((end.x - first.x) * (end.y - first.y)) : most;
  rgba[out.y * size.x + out.x] = convert_uchar4(convert_int4((float4)(shown.xyz + 0.5f, 255)));
}

// One work-item: x, y, RGB and HLS of each pixel of a segment. x is -1 outside the frame.
__kernel void cross_section(Setup p, Bytes bytes, int4 ends, __global float8* restrict samples) {
  int i = 0;
  for (Walk walk = start_walk((struct Box){ends.x, ends.y, ends.z, ends.w}); walk.remaining > 0;
       advance(&walk)) {
    const int2 at = walk.at;
    float8 sample = -1;
    if (at.x >= 0 && at.y >= 0 && at.x < p->pixels.width && at.y < p->pixels.height) {
      const float4 rgb = seen_at(p, bytes, at);
      const Hls hls = to_hls(rgb, least_pixel_chroma);
      sample =
          (float8)(convert_float2(at), rgb.xyz / 255, hls.hue_deg, hls.lightness, hls.saturation);
    }
    samples[i++] = sample;
  }
}

static struct Note note_on_seed(Setup p, Weights weights, Hits hits, struct Reading reading,
                                __global const struct Seed* seed,
                                __global const struct Track* track, struct Belief belief, int2 at) {
  const int line = p->dot ? nearest_int(seed->line) : at.x;
  const float2 place = place_of(p, line, at.y);
  struct Note note = {
      belief.verdict,     place.x,        place.y,          seed->width,       seed->height / 255,
      belief.probability, track->hue_deg, track->lightness, track->saturation, seed->washed_out};
  if (belief.verdict != VERDICT_CHOSEN) return note;
  const int rank = continuation(p, hits, line, at.y, 2 * seed->width);
  if (rank < 0) {
    note.verdict = VERDICT_TOO_FAINT;
    return note;
  }
  const Sighting hit = sighting_on(p, hits, rank, line);
  const float2 chosen = (float2)(reading.u_px, reading.v_px);
  note.width_px = hit.width;
  note.intensity = hit.height / 255;
  if (hit.width < p->width_min_px || hit.width > p->width_max_px) {
    note.verdict = VERDICT_WRONG_WIDTH;
  } else if (!p->dot && FIRST_LANE(settled(p, weights, hits, rank, line).step) == NO_STEP) {
    note.verdict = VERDICT_UNSUPPORTED;
  } else if (reading.status_and_clipped == STATUS_AMBIGUOUS) {
    note.verdict = VERDICT_TIED;
  } else if (distance(chosen, place) <= seed->width + 2) {
    note.u_px = chosen.x;
    note.v_px = chosen.y;
  } else {
    note.verdict = VERDICT_OUTRANKED;
  }
  return note;
}

// A work-item for each scan line: a note on each of the first STRIP_SEEDS seeds that it passes.
__kernel void explain(Setup p, Weights weights, Segments segments, Seeds seeds, Tracks tracks,
                      Beliefs beliefs, Hits hits, __global const struct Reading* restrict readings,
                      __global struct Note* restrict notes) {
  const int i = get_global_id(0);
  if (i >= p->scan_lines) return;

  int count = 0;
  int last_seed = -1;
  bool has_chosen = false;
  for (Walk walk = start_walk(segments[i]); walk.remaining > 0 && count < STRIP_SEEDS;
       advance(&walk)) {
    if (!in_roi(p, walk.at)) continue;
    const int2 at = line_and_step(p, walk.at);
    // A spot may have been seen from the next strip alone.
    for (int turn = 0; turn < (p->dot ? 3 : 1) * STRIP_SEEDS && count < STRIP_SEEDS; ++turn) {
      const int s = seed_in_turn(at.x, turn);
      if (s < 0 || s >= p->strips * STRIP_SEEDS) continue;
      if (turn >= STRIP_SEEDS && (has_chosen || beliefs[s].verdict != VERDICT_CHOSEN)) continue;
      if (s == last_seed || seeds[s].verdict == VERDICT_NONE ||
          nearest_int(FIRST_LANE(expected_step(seeds, beliefs, s, at.x))) != at.y)
        continue;
      // Noise that the screen has turned away would only crowd the list.
      if (seeds[s].verdict == VERDICT_UNLIKELY && seeds[s].height < 4 * seeds[s].noise) continue;
      last_seed = s;
      const struct Note note =
          note_on_seed(p, weights, hits, readings[i], seeds + s, tracks + s, beliefs[s], at);
      // Two seeds of one stripe lead to the same point.
      if (has_chosen && note.verdict == VERDICT_CHOSEN) continue;
      has_chosen |= note.verdict == VERDICT_CHOSEN;
      notes[i * STRIP_SEEDS + count++] = note;
    }
  }
  for (; count < STRIP_SEEDS; ++count) notes[i * STRIP_SEEDS + count].verdict = VERDICT_NONE;
}

// The classic detector has one candidate on a line: the run that won, or else the lightest pixel.
__kernel void explain_classic(Setup p, Bytes bytes, Bytes dark, Stretches stretches,
                              Segments segments, __global struct Note* restrict notes) {
  const int i = get_global_id(0);
  if (i >= p->scan_lines) return;
  const Picture picture = {bytes, dark};
  PixelRun run = best_run(p, picture, stretches, segments[i]);
  const bool won = run.pixels > 0;
  for (Walk walk = start_walk(segments[i]); !won && walk.remaining > 0; advance(&walk)) {
    if (!is_searched(p, stretches, walk.at)) continue;
    const float lightness = pixel_hls(p, picture, walk.at).lightness;
    if (run.pixels == 0 || lightness > run.lightness)
      run = (PixelRun){walk.at, walk.at, walk.at, lightness, 1};
  }
  for (int n = 0; n < STRIP_SEEDS; ++n) notes[i * STRIP_SEEDS + n].verdict = VERDICT_NONE;
  if (run.pixels == 0) return;
  const Hls hls = pixel_hls(p, picture, run.lightest);
  const Sighting sighting = sight_run(p, picture, run, direction_of(segments[i]));
  const int verdict =
      won || gate_verdict(p, hls) != VERDICT_CHOSEN ? gate_verdict(p, hls) : VERDICT_WRONG_WIDTH;
  notes[i * STRIP_SEEDS] = (struct Note){verdict,        sighting.place.x,      sighting.place.y,
                                         sighting.width, sighting.height / 255, NAN,
                                         hls.hue_deg,    hls.lightness,         hls.saturation};
}
