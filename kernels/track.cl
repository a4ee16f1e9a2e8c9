// Links seeds into tracks, and runs the track network, the third of the four. The `link` kernel
// joins each seed to the seeds that best continue it in nearby strips. The network then takes the
// embeddings along those links and gives each seed a probability, so that a faint stripe can pass
// for being long and even. The user's colour gate and width limits are applied here too;
// docs/detector.md defines the terms.

typedef __global const struct Seed* restrict Seeds;
typedef __global const struct Link* restrict Links;

// Returns how badly seed `b`, which lies `strips` strips further on, continues seed `a`. It is 0
// for a perfect fit, and from 1 upwards the two are not linked.
INLINE float link_misfit(__global const struct Seed* a, __global const struct Seed* b, int strips) {
  // The step of `b` may miss the prediction by a tolerance, which grows with the distance and with
  // the width, since slopes and wide ridges' centres are rough.
  const float base_tolerance_steps = 1.5f;
  const float tolerance_steps_per_strip = 0.7f;
  const float tolerance_per_width = 0.35f;
  // A relative change in width adds its square times this. The floor spares thin stripes, whose
  // widths are noisy.
  const float width_change_cost = 3;
  const float width_sum_floor_steps = 4;
  const float corner_cost_steps = 1;

  const float lines = strips * STRIP_LINES;
  const float moved = b->step - a->step;
  // The prediction uses the mean of the two slopes. At a corner only one of them holds, so either
  // slope alone may also be used, at a cost.
  const float miss =
      min(fabs(moved - (a->slope + b->slope) / 2 * lines),
          corner_cost_steps + min(fabs(moved - a->slope * lines), fabs(moved - b->slope * lines)));
  const float tolerance = base_tolerance_steps + tolerance_steps_per_strip * abs(strips) +
                          tolerance_per_width * min(a->averaged_width, b->averaged_width);
  const float width_change = fabs(a->averaged_width - b->averaged_width) /
                             (a->averaged_width + b->averaged_width + width_sum_floor_steps);
  return miss / tolerance + width_change * width_change * width_change_cost;
}

// Each work-item links one seed. On each side it takes the best-fitting seed of the nearest strip
// that has one.
__kernel void link(ParamsPtr p, Seeds seeds, __global struct Link* restrict links) {
  seeds += seeds_before(p);
  links += seeds_before(p);

  const int i = get_global_id(0);
  struct Link link = {{-1, -1}, {1, 1}};
  for (int side = 0; side < 2 && seeds[i].verdict == VERDICT_CHOSEN; ++side) {
    for (int away = 1; away <= LINK_STRIPS && link.seed[side] < 0; ++away) {
      const int strips = side == 0 ? -away : away;
      const int strip = i / STRIP_SEEDS + strips;
      if (strip < 0 || strip >= p->strips) break;
      for (int other = strip * STRIP_SEEDS; other < (strip + 1) * STRIP_SEEDS; ++other) {
        if (seeds[other].verdict != VERDICT_CHOSEN) continue;
        const float misfit = link_misfit(seeds + i, seeds + other, strips);
        if (misfit >= link.misfit[side]) continue;
        link.seed[side] = other;
        link.misfit[side] = misfit;
      }
    }
  }
  links[i] = link;
}

// Returns the stripe's slope at seed i, in steps per line. The slopes to its linked seeds are more
// precise than the seed's own, unless a jump or a corner lies between. So this takes their mean if
// they agree, or else the one that agrees with the seed's own slope, or else that slope itself.
static float slope_at(Seeds seeds, Links links, int i) {
  const float own = seeds[i].slope;
  // A side without a link keeps one of these slopes, which agree with no other.
  float2 slopes = (float2)(VERY_LOW, -VERY_LOW);
  for (int side = 0; side < 2; ++side) {
    const int to = links[i].seed[side];
    if (to < 0) continue;
    const float slope = (seeds[to].step - seeds[i].step) / (seeds[to].line - seeds[i].line);
    slopes = (float2)(slope, slopes.x);
  }
  // Slopes agree within this tolerance, which grows with the width, as the error of a centre does.
  const float base_tolerance = 0.15f;  // In steps per line.
  const float tolerance_baseline_lines = 24;
  const float tolerance = base_tolerance + seeds[i].averaged_width / tolerance_baseline_lines;
  if (fabs(slopes.x - slopes.y) < tolerance) return (slopes.x + slopes.y) / 2;
  const float nearer = fabs(slopes.x - own) < fabs(slopes.y - own) ? slopes.x : slopes.y;
  return fabs(nearer - own) < tolerance ? nearer : own;
}

// A summary of the track on one side of a seed.
typedef struct {
  float16 next;  // The first block of the next seed's embedding.
  float16 near;  // The sum of that block over NEAR_HOPS links.
  float16 far;   // The sum of that block over TRACK_HOPS links.
  // Inputs on the track's shape: its length (twice), the first and the mean misfit, the mean change
  // in height and in slope, the strips skipped, and whether it reaches the frame's edge.
  float8 shape;
  float2 end;    // The last seed's line and step.
  float4 added;  // The sum of the added light of the near seeds that show a colour.
} TrackSide;

// Follows up to TRACK_HOPS links from seed `from`, towards earlier (side 0) or later (side 1)
// strips.
static TrackSide follow_links(ParamsPtr p, Seeds seeds, Links links, int from, int side) {
  // The path is found first, so that the loads of the seeds along it need not wait for each other.
  int path[TRACK_HOPS + 1] = {from};
  int hops = 0;
  for (int to = links[from].seed[side]; hops < TRACK_HOPS && to >= 0; to = links[to].seed[side])
    path[++hops] = to;

  TrackSide summary = {0};
  float misfits = 0;
  float height_changes = 0;
  float bends = 0;
  float slope = seeds[from].slope;
#if !WIDE
#pragma unroll 4
#endif
  for (int hop = 0; hop < hops; ++hop) {
    const int at = path[hop];
    const int to = path[hop + 1];
    __global const struct Seed* seed = seeds + to;
    summary.far += vload16(0, seed->embedding);
    if (hop == 0) summary.next = summary.far;
    if (hop < NEAR_HOPS) {
      summary.near = summary.far;
      if (!seed->washed_out) summary.added.xyz += vload3(0, seed->added);
    }
    const float here =
        (seed->step - seeds[at].step) / ((to / STRIP_SEEDS - at / STRIP_SEEDS) * STRIP_LINES);
    misfits += links[at].misfit[side];
    height_changes += fabs(seed->height - seeds[at].height) / (seed->height + seeds[at].height);
    bends += min(fabs(here - slope), 1.0f);
    slope = here;
  }
  const int at = path[hops];
  summary.end = (float2)(seeds[at].line, seeds[at].step);
  const int strips = abs(at / STRIP_SEEDS - from / STRIP_SEEDS);
  const int last_strip = (p->lines - 1) / STRIP_LINES;
  const float per_hop = 1.0f / max(hops, 1);
  summary.shape =
      (float8)(2.0f * hops / TRACK_HOPS, SOFT_LIMIT_3((float)hops, track_knee_links),
               2 * links[from].misfit[side], misfit_factor * misfits * per_hop,
               height_change_factor * height_changes * per_hop, bend_factor * bends * per_hop,
               2 * (strips - hops) * per_hop, at / STRIP_SEEDS == (side == 0 ? 0 : last_strip));
  return summary;
}

// What apply_gate() needs to know about a seed's track.
typedef struct {
  float4 added;  // The added light, summed over the near seeds on both sides.
  bool is_blob;
} TrackGateInputs;

// Returns whether a track is too short for its width to be a stripe. A lamp, for example, can look
// like a wide stripe in every strip that it covers. A track that reaches the frame's edge may
// continue beyond it, and is never a blob.
static bool is_blob(float width, TrackSide a, TrackSide b) {
  const bool leaves_frame = a.shape.s7 + b.shape.s7 > 0;
  const float2 extent = b.end - a.end + (float2)(STRIP_LINES, 0);
  // `width` is measured along a line, so the thickness across the track is width * extent.x /
  // length. Both sides of the comparison are multiplied by the length.
  return width > blob_min_width_px && !leaves_frame &&
         extent.x * extent.x + extent.y * extent.y < min_elongation * width * extent.x;
}

// Writes the track network's inputs for seed i. It does not matter which side is which, so the
// network sees the minimum and the maximum of the two sides.
static TrackGateInputs describe_track(ParamsPtr p, Seeds seeds, int i, TrackSide a, TrackSide b,
                                      Values inputs) {
  vstore16(vload16(0, seeds[i].embedding), 0, inputs);
  vstore16(vload16(1, seeds[i].embedding), 1, inputs);
  vstore16(min(a.next, b.next), 2, inputs);
  vstore16(max(a.next, b.next), 3, inputs);
  vstore16(min(a.near, b.near) * (1.0f / NEAR_HOPS), 4, inputs);
  vstore16(max(a.near, b.near) * (1.0f / NEAR_HOPS), 5, inputs);
  vstore16(min(a.far, b.far) * (1.0f / TRACK_HOPS), 6, inputs);
  vstore16(max(a.far, b.far) * (1.0f / TRACK_HOPS), 7, inputs);
  vstore16((float16)(min(a.shape, b.shape), max(a.shape, b.shape)), 8, inputs);
  return p->dot ? (TrackGateInputs){(float4)0}
                : (TrackGateInputs){a.added + b.added, is_blob(seeds[i].width, a, b)};
}

// Converts the light that a ridge adds to HLS. Where the laser channel has no room to rise, the
// laser shows as a fall in the other channels. Such a colour is lifted until it is positive, which
// keeps its hue.
static Hls colour_of_added(float4 added) {
  const float highest = max(added.x, max(added.y, added.z));
  const float lowest = min(added.x, min(added.y, added.z));
  return to_hls(max(highest < -lowest ? added - lowest : added, 0.0f), 0);
}

// Tests a seed against the user's limits on colour and width, rejects blobs, and writes the verdict
// and the colour to `track`. One strip's colour is noisy, so the hue and the saturation are
// averaged along the track.
static void apply_gate(ParamsPtr p, __global const struct Seed* seed, TrackGateInputs context,
                       __global struct Track* track) {
  const float4 own = (float4)(vload3(0, seed->added), 0);
  Hls hls = colour_of_added(own);
  const Hls averaged = colour_of_added((own + context.added) / (2 * NEAR_HOPS + 1));
  if (!seed->washed_out) hls = (Hls){averaged.hue_deg, hls.lightness, averaged.saturation};
  track->hue_deg = hls.hue_deg;
  track->lightness = hls.lightness;
  track->saturation = hls.saturation;
  // A seed's width is rough, so the limits are widened here. smooth.cl applies them exactly to each
  // hit.
  const float min_width_margin = 0.75f;
  const float max_width_margin = 1.25f;
  const bool fits = seed->averaged_width >= p->width_min_px * min_width_margin &&
                    seed->width <= max_width_margin * p->width_max_px + STRIP_LINES;
  const int verdict = !fits              ? VERDICT_WRONG_WIDTH
                      : seed->washed_out ? lightness_verdict(p, hls)
                                         : gate_verdict(p, hls);
  track->verdict = verdict != VERDICT_CHOSEN ? verdict
                   : context.is_blob         ? VERDICT_UNSUPPORTED
                                             : seed->verdict;
}

// Gates seed i, runs the track network on it, and writes tracks[i]. `scratch` has room for
// SCRATCH_VALUES values. On a GPU the whole team calls this.
INLINE void score_track(ParamsPtr p, Weights weights, Seeds seeds, Links links, int i,
                        SHARED TrackSide* sides, Values scratch, __global struct Track* tracks,
                        TrainingInputsPtr training) {
  const bool idle = seeds[i].verdict != VERDICT_CHOSEN;
  for (int side = index_in_team(); side < 2 && !idle; side += TEAM_ITEMS)
    sides[side] = follow_links(p, seeds, links, i, side);
  local_barrier();
  if (is_team_leader()) {
    tracks[i].verdict = VERDICT_NONE;
    const TrackGateInputs context = idle ? (TrackGateInputs){(float4)0}
                                         : describe_track(p, seeds, i, sides[0], sides[1], scratch);
    if (seeds[i].verdict != VERDICT_NONE) apply_gate(p, seeds + i, context, tracks + i);
    if (!idle && training)
      copy_blocks(scratch, TRACK_INPUTS, training[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
  }
  if (WIDE && idle) return;
  relu_layer(weights + TRACK_LAYER, scratch, TRACK_INPUTS, scratch + MAX_INPUTS, HIDDEN_UNITS, 1,
             idle);
  relu_layer(weights + TRACK_EMBEDDING_LAYER, scratch + MAX_INPUTS, HIDDEN_UNITS, scratch,
             EMBEDDING_UNITS, 1, idle);
  if (is_team_leader() && !idle) {
    copy_blocks(scratch, EMBEDDING_UNITS, tracks[i].embedding);
    tracks[i].logit = head_logit(weights + TRACK_HEAD, scratch, EMBEDDING_UNITS);
    tracks[i].probability = sigmoid(tracks[i].logit);
  }
}
