// The third network: links each seed to those that continue it, and judges it by their codes too. A
// faint stripe is believed for its length and its evenness.

typedef __global const struct Seed* restrict Seeds;
typedef __global const struct Link* restrict Links;

// How badly seed `b`, `strips` further on, continues `a`. From 1 on it does not.
INLINE float misfit_of(__global const struct Seed* a, __global const struct Seed* b, int strips) {
  const float lines = strips * STRIP_LINES;
  const float moved = b->step - a->step;
  // At a corner only one of the slopes holds.
  const float miss = min(fabs(moved - (a->slope + b->slope) / 2 * lines),
                         1 + min(fabs(moved - a->slope * lines), fabs(moved - b->slope * lines)));
  const float tolerance = 1.5f + 0.7f * abs(strips) + 0.35f * min(a->smear, b->smear);
  const float unlike = fabs(a->smear - b->smear) / (a->smear + b->smear + 4);
  return miss / tolerance + unlike * unlike * 3;
}

// A work-item for each seed.
__kernel void link(Setup p, Seeds seeds, __global struct Link* restrict links) {
  const int i = get_global_id(0);
  struct Link link = {{-1, -1}, {1, 1}};
  for (int side = 0; side < 2 && seeds[i].verdict == VERDICT_CHOSEN; ++side) {
    for (int away = 1; away <= LINK_STRIPS && link.seed[side] < 0; ++away) {
      const int strips = side == 0 ? -away : away;
      const int strip = i / STRIP_SEEDS + strips;
      if (strip < 0 || strip >= p->strips) break;
      for (int other = strip * STRIP_SEEDS; other < (strip + 1) * STRIP_SEEDS; ++other) {
        if (seeds[other].verdict != VERDICT_CHOSEN) continue;
        const float misfit = misfit_of(seeds + i, seeds + other, strips);
        if (misfit >= link.misfit[side]) continue;
        link.seed[side] = other;
        link.misfit[side] = misfit;
      }
    }
  }
  links[i] = link;
}

// The slope to a linked seed is finer than a seed's own, unless a step or a corner lies between.
static float slope_at(Seeds seeds, Links links, int i) {
  const float own = seeds[i].slope;
  float2 slopes = INFINITY;
  for (int side = 0; side < 2; ++side) {
    const int to = links[i].seed[side];
    if (to < 0) continue;
    const float slope = (seeds[to].step - seeds[i].step) / (seeds[to].line - seeds[i].line);
    slopes = (float2)(slope, slopes.x);
  }
  const float tolerance = 0.15f + seeds[i].smear / 24;
  if (fabs(slopes.x - slopes.y) < tolerance) return (slopes.x + slopes.y) / 2;
  const float nearer = fabs(slopes.x - own) < fabs(slopes.y - own) ? slopes.x : slopes.y;
  return fabs(nearer - own) < tolerance ? nearer : own;
}

// What lies along the links to one side of a seed. Codes are summed over 1, NEAR_HOPS and
// TRACK_HOPS links.
typedef struct {
  float16 next;
  float16 near;
  float16 far;
  float8 course;
  float2 end;    // The last seed's line and step.
  float4 added;  // The sum over the near ones that show a colour.
} Trail;

static Trail follow(Setup p, Seeds seeds, Links links, int from, int side) {
  // The way is found first, so that the loads of the seeds along it need not wait for each other.
  int way[TRACK_HOPS + 1] = {from};
  int hops = 0;
  for (int to = links[from].seed[side]; hops < TRACK_HOPS && to >= 0; to = links[to].seed[side])
    way[++hops] = to;

  Trail trail = {0};
  float misfits = 0;
  float flicker = 0;
  float bends = 0;
  float slope = seeds[from].slope;
#if !WIDE
#pragma unroll 4
#endif
  for (int hop = 0; hop < hops; ++hop) {
    const int at = way[hop];
    const int to = way[hop + 1];
    __global const struct Seed* seed = seeds + to;
    trail.far += vload16(0, seed->code);
    if (hop == 0) trail.next = trail.far;
    if (hop < NEAR_HOPS) {
      trail.near = trail.far;
      if (!seed->washed_out) trail.added.xyz += vload3(0, seed->added);
    }
    const float here =
        (seed->step - seeds[at].step) / ((to / STRIP_SEEDS - at / STRIP_SEEDS) * STRIP_LINES);
    misfits += links[at].misfit[side];
    flicker += fabs(seed->height - seeds[at].height) / (seed->height + seeds[at].height);
    bends += min(fabs(here - slope), 1.0f);
    slope = here;
  }
  const int at = way[hops];
  trail.end = (float2)(seeds[at].line, seeds[at].step);
  const int strips = abs(at / STRIP_SEEDS - from / STRIP_SEEDS);
  const int last_strip = (p->lines - 1) / STRIP_LINES;
  const float each = 1.0f / max(hops, 1);
  trail.course = (float8)(2.0f * hops / TRACK_HOPS, 3 * SQUASH((float)hops, 2.0f),
                          2 * links[from].misfit[side], 3 * misfits * each, 4 * flicker * each,
                          3 * bends * each, 2 * (strips - hops) * each,
                          at / STRIP_SEEDS == (side == 0 ? 0 : last_strip));
  return trail;
}

// What the gate is told of a seed's track.
typedef struct {
  float4 added;  // Summed over its near seeds.
  bool is_blob;
} Course;

// A wide thing that is not much longer, such as a lamp, can look like a stripe from end to end.
static bool is_blob(float width, Trail a, Trail b) {
  const bool leaves_frame = a.course.s7 + b.course.s7 > 0;
  const float2 extent = b.end - a.end + (float2)(STRIP_LINES, 0);
  return width > blob_px && !leaves_frame &&
         extent.x * extent.x + extent.y * extent.y < least_elongation * width * extent.x;
}

// Which side is which says nothing, so the network sees the lesser and the greater of the two.
static Course describe_track(Setup p, Seeds seeds, int i, Trail a, Trail b, Values inputs) {
  vstore16(vload16(0, seeds[i].code), 0, inputs);
  vstore16(vload16(1, seeds[i].code), 1, inputs);
  vstore16(min(a.next, b.next), 2, inputs);
  vstore16(max(a.next, b.next), 3, inputs);
  vstore16(min(a.near, b.near) * (1.0f / NEAR_HOPS), 4, inputs);
  vstore16(max(a.near, b.near) * (1.0f / NEAR_HOPS), 5, inputs);
  vstore16(min(a.far, b.far) * (1.0f / TRACK_HOPS), 6, inputs);
  vstore16(max(a.far, b.far) * (1.0f / TRACK_HOPS), 7, inputs);
  vstore16((float16)(min(a.course, b.course), max(a.course, b.course)), 8, inputs);
  return p->dot ? (Course){(float4)0} : (Course){a.added + b.added, is_blob(seeds[i].width, a, b)};
}

// The light that a laser adds, as the gate judges it. Where its own channel has no room to rise,
// what the others lose has the same hue.
static Hls colour_of_added(float4 added) {
  const float most = max(added.x, max(added.y, added.z));
  const float least = min(added.x, min(added.y, added.z));
  return to_hls(max(most < -least ? added - least : added, 0.0f), 0);
}

// The user's own bounds. One strip's colour is noisy, so the hue and saturation are those of the
// stretch of stripe around it.
static void apply_gate(Setup p, __global const struct Seed* seed, Course course,
                       __global struct Track* track) {
  const float4 own = (float4)(vload3(0, seed->added), 0);
  Hls hls = colour_of_added(own);
  const Hls stretch = colour_of_added((own + course.added) / (2 * NEAR_HOPS + 1));
  if (!seed->washed_out) hls = (Hls){stretch.hue_deg, hls.lightness, stretch.saturation};
  track->hue_deg = hls.hue_deg;
  track->lightness = hls.lightness;
  track->saturation = hls.saturation;
  // A seed's width is rough. Each line's own is held to the bounds exactly.
  const bool fits = seed->smear >= p->width_min_px * 0.75f &&
                    seed->width <= 1.25f * p->width_max_px + STRIP_LINES;
  const int verdict = !fits              ? VERDICT_WRONG_WIDTH
                      : seed->washed_out ? lightness_verdict(p, hls)
                                         : gate_verdict(p, hls);
  track->verdict = verdict != VERDICT_CHOSEN ? verdict
                   : course.is_blob          ? VERDICT_UNSUPPORTED
                                             : seed->verdict;
}

// `scratch` has room for SCRATCH_VALUES values.
INLINE void encode_track(Setup p, Weights weights, Seeds seeds, Links links, int i,
                         SHARED Trail* trails, Values scratch, __global struct Track* tracks,
                         Examples examples) {
  const bool idle = seeds[i].verdict != VERDICT_CHOSEN;
  for (int side = place_in_team(); side < 2 && !idle; side += TEAM_ITEMS)
    trails[side] = follow(p, seeds, links, i, side);
  meet();
  if (leads_team()) {
    tracks[i].verdict = VERDICT_NONE;
    const Course course =
        idle ? (Course){(float4)0} : describe_track(p, seeds, i, trails[0], trails[1], scratch);
    if (seeds[i].verdict != VERDICT_NONE) apply_gate(p, seeds + i, course, tracks + i);
    if (!idle && examples)
      copy_inputs(scratch, TRACK_INPUTS, examples[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
  }
  if (WIDE && idle) return;
  layer(weights + TRACK_LAYER, scratch, TRACK_INPUTS, scratch + MOST_INPUTS, HIDDEN_UNITS, 1, idle);
  layer(weights + TRACK_CODE, scratch + MOST_INPUTS, HIDDEN_UNITS, scratch, CODE_UNITS, 1, idle);
  if (leads_team() && !idle) {
    copy_inputs(scratch, CODE_UNITS, tracks[i].code);
    tracks[i].logit = logit_of(weights + TRACK_HEAD, scratch, CODE_UNITS);
    tracks[i].probability = probability_of(tracks[i].logit);
  }
}
