// The last network judges each seed against the whole frame: a laser is of one colour, a reflection
// is fainter than its source, a faint piece is likelier beside a sure one, and a frame that is full
// of red lines is likelier to hold one more.

typedef __global const struct Track* Tracks;

// What a strip tells the frame, in rows: its seeds' codes weighted by how sure each is; their plain
// sum; and these. All but the last are summed over the strips.
enum {
  SUM_WEIGHT = 2 * ROW,
  SUM_TRAITS,  // Four, weighted as the codes are.
  SUM_PROBABILITY = SUM_TRAITS + 4,
  SUM_BEST,
  SUM_SEEDS,
  SUM_SEARCHED,
  SUM_AMBIENCE,  // Six.
  BEST_STEP = SUM_AMBIENCE + 6,
};

static void sum_up_strip(Setup p, struct Stretch stretch, struct Ambience ambience, Seeds seeds,
                         Tracks tracks, int strip, __global float* sums) {
  float16 sure = 0;
  float16 all = 0;
  float16 rest = 0;
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i) {
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const float probability = tracks[i].probability;
    const float weight = probability * probability;
    const float16 code = vload16(0, tracks[i].code);
    sure += weight * code;
    all += code;
    rest.s0 += weight;
    rest.s1234 += weight * vload4(0, seeds[i].traits);
    rest.s5 += probability;
    rest.sf = probability > rest.s6 ? seeds[i].step : rest.sf;
    rest.s6 = max(probability, rest.s6);
    rest.s7 += 1;
  }
  if (stretch.first <= stretch.last) {
    const float top = ambience.brightest / 255;
    rest.s89ab = (float4)(1, ambience.light / 128, 2 * top, 4 * top * top * top * top * top * top);
    rest.scde =
        (float3)(ambience.tint / 32, ambience.most_tint / 32, 2 * SQUASH(ambience.roughness, 2.0f));
  }
  vstore16(sure, 0, sums + strip * STRIP_SUMS);
  vstore16(all, 1, sums + strip * STRIP_SUMS);
  vstore16(rest, 2, sums + strip * STRIP_SUMS);
}

// How sure the strips to one side are of a stripe: anywhere in the next few, near this seed's step
// in those, and anywhere in many.
static float3 company_of(Setup p, __global const float* sums, __global const struct Seed* seed,
                         int strip, int direction) {
  float3 company = 0;
  for (int away = 1; away <= TRACK_HOPS; ++away) {
    const int other = strip + direction * away;
    if (other < 0 || other >= p->strips) break;
    const float best = sums[other * STRIP_SUMS + SUM_BEST];
    company.z += best;
    if (away > NEAR_HOPS) continue;
    const float apart =
        (sums[other * STRIP_SUMS + BEST_STEP] - seed->step) / (24 + 2 * seed->smear);
    company.xy += (float2)(best, best / (1 + apart * apart));
  }
  return 2 * company / (float3)(NEAR_HOPS, NEAR_HOPS, TRACK_HOPS);
}

static float linked_probability(Tracks tracks, int i) {
  return i >= 0 && tracks[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
}

// `frame` holds the totals of `sums`.
static void describe_in_frame(Setup p, Seeds seeds, Links links, Tracks tracks,
                              __global const float* sums, Values frame, int i, Values inputs) {
  const int strip = i / STRIP_SEEDS;
  const float16 totals = vload16(2, frame);
  const float each_sure = 1 / (totals.s0 + 0.1f);
  const float each_strip = 1 / max(totals.s8, 1.0f);
  const float16 own = vload16(0, tracks[i].code);
  const float16 sure = vload16(0, frame) * each_sure;
  vstore16(own, 0, inputs);
  vstore16(vload16(1, tracks[i].code), 1, inputs);
  vstore16(sure, 2, inputs);
  vstore16(fabs(own - sure), 3, inputs);
  vstore16(vload16(1, frame) / (totals.s8 + totals.s7), 4, inputs);

  const float4 unlike = 2 * (vload4(0, seeds[i].traits) - totals.s1234 * each_sure);
  vstore16((float16)(unlike, 3 * SQUASH(totals.s0, 2.0f), 3 * SQUASH(totals.s0, 24.0f),
                     2 * totals.s0 / (totals.s5 + 0.1f), 3 * totals.s6 * each_strip,
                     totals.s7 * each_strip, 3 * SQUASH(totals.s5 - tracks[i].probability, 1.0f),
                     totals.s9ab * each_strip, totals.scde * each_strip),
           5, inputs);

  // The likeliest other seed of the same strip.
  float3 rival = 0;
  for (int other = strip * STRIP_SEEDS; other < (strip + 1) * STRIP_SEEDS; ++other) {
    if (other == i || linked_probability(tracks, other) <= rival.x) continue;
    const float higher = seeds[other].height - seeds[i].height;
    const float apart = fabs(seeds[other].step - seeds[i].step);
    rival =
        tracks[other].probability * (float3)(1, higher / (seeds[other].height + seeds[i].height),
                                             SQUASH(apart, 2 * seeds[other].smear));
  }
  const float3 before = company_of(p, sums, seeds + i, strip, -1);
  const float3 after = company_of(p, sums, seeds + i, strip, 1);
  const float2 linked = 2 * (float2)(linked_probability(tracks, links[i].seed[0]),
                                     linked_probability(tracks, links[i].seed[1]));
  vstore16((float16)(2 * rival, min(before, after), max(before, after), min(linked.x, linked.y),
                     max(linked.x, linked.y), 2 * tracks[i].probability, circumstances(p)),
           6, inputs);
}

// Sets the seed's entry among its strip's `probabilities`. `scratch` has room for SCRATCH_VALUES
// values.
INLINE void judge_seed(Setup p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                       __global const float* sums, Values frame, int i, Values scratch,
                       Values probabilities) {
  const bool idle = tracks[i].verdict != VERDICT_CHOSEN;
  if (leads_team()) {
    probabilities[i % STRIP_SEEDS] = seeds[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
    if (!idle) describe_in_frame(p, seeds, links, tracks, sums, frame, i, scratch);
  }
  if (WIDE && idle) return;
  layer(weights + FRAME_LAYER, scratch, FRAME_INPUTS, scratch + MOST_INPUTS, HIDDEN_UNITS, 1, idle);
  layer(weights + FRAME_CODE, scratch + MOST_INPUTS, HIDDEN_UNITS, scratch, ROW, 1, idle);
  if (leads_team() && !idle) {
    probabilities[i % STRIP_SEEDS] =
        probability_of(tracks[i].logit + logit_of(weights + FRAME_HEAD, scratch, ROW));
  }
}
