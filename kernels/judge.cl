// The frame network, the last of the four. It takes a seed's embedding from the track network and a
// summary of all the seeds in the frame, and corrects the track network's logit to give the seed's
// final probability. The whole frame tells what a track cannot: a laser has one colour, a
// reflection is fainter than its source, a faint piece is likelier beside a certain one, and a
// frame that is full of red lines probably holds one more.

typedef __global const struct Track* Tracks;

// Each strip is summarised in STRIP_SUMS values, which are then added up over the frame. Block 0 is
// the sum of its seeds' embeddings, each weighted by its squared probability, and block 1 is their
// plain sum. Block 2 is laid out as follows, and the comments give each value's vector component.
enum {
  SUM_WEIGHT = 2 * BLOCK,                // s0: the sum of those weights.
  SUM_APPEARANCE,                        // s1 to s4: the weighted sum of the seeds' appearance.
  SUM_PROBABILITY = SUM_APPEARANCE + 4,  // s5: the sum of their probabilities.
  SUM_BEST,                              // s6: the highest probability.
  SUM_SEEDS,                             // s7: the number of seeds.
  SUM_SEARCHED,                          // s8: 1 if the strip was searched.
  SUM_STATISTICS,                        // s9 to se: inputs from its StripStatistics.
  BEST_STEP = SUM_STATISTICS + 6,        // sf: the likeliest seed's step. Its total is unused.
};

// Writes a strip's summary. Only the seeds that have passed every test so far count.
static void store_strip_sums(ParamsPtr p, struct StepRange range, struct StripStatistics statistics,
                             Seeds seeds, Tracks tracks, int strip, __global float* sums) {
  float16 weighted = 0;
  float16 all = 0;
  float16 rest = 0;
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i) {
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const float probability = tracks[i].probability;
    const float weight = probability * probability;
    const float16 embedding = vload16(0, tracks[i].embedding);
    weighted += weight * embedding;
    all += embedding;
    rest.s0 += weight;
    rest.s1234 += weight * vload4(0, seeds[i].appearance);
    rest.s5 += probability;
    rest.sf = probability > rest.s6 ? seeds[i].step : rest.sf;
    rest.s6 = max(probability, rest.s6);
    rest.s7 += 1;
  }
  if (range.first <= range.last) {
    const float top = statistics.brightest / MAX_LEVEL;
    // The sixth power responds only to a strip that has something nearly white in it.
    rest.s89ab = (float4)(1, statistics.light / brightness_unit_levels, 2 * top,
                          near_white_factor * top * top * top * top * top * top);
    rest.scde = (float3)(statistics.tint / strip_tint_unit_levels,
                         statistics.max_tint / strip_tint_unit_levels,
                         SOFT_LIMIT_2(statistics.roughness, strip_roughness_knee_levels));
  }
  vstore16(weighted, 0, sums + strip * STRIP_SUMS);
  vstore16(all, 1, sums + strip * STRIP_SUMS);
  vstore16(rest, 2, sums + strip * STRIP_SUMS);
}

// Returns three inputs on the strips to one side of a seed, each a mean of those strips' highest
// probabilities. x covers NEAR_HOPS strips, y covers the same but discounts seeds that are far from
// this seed's step, and z covers TRACK_HOPS strips.
static float3 neighbour_support(ParamsPtr p, __global const float* sums,
                                __global const struct Seed* seed, int strip, int direction) {
  // A seed counts half in y at this distance plus twice the width.
  const float half_support_steps = 24;
  float3 support = 0;
  for (int away = 1; away <= TRACK_HOPS; ++away) {
    const int other = strip + direction * away;
    if (other < 0 || other >= p->strips) break;
    const float best = sums[other * STRIP_SUMS + SUM_BEST];
    support.z += best;
    if (away > NEAR_HOPS) continue;
    const float apart = (sums[other * STRIP_SUMS + BEST_STEP] - seed->step) /
                        (half_support_steps + 2 * seed->averaged_width);
    support.xy += (float2)(best, best / (1 + apart * apart));
  }
  return 2 * support / (float3)(NEAR_HOPS, NEAR_HOPS, TRACK_HOPS);
}

// Returns the track network's probability for seed i, or 0 if i is -1 or the seed has been
// rejected.
static float track_probability(Tracks tracks, int i) {
  return i >= 0 && tracks[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
}

// Writes the frame network's inputs for seed i. `frame` holds the totals of the strips' `sums`.
// Blocks 0 to 4 compare the seed's embedding with the frame's mean embeddings, block 5 describes
// the frame as a whole, and block 6 the seed's surroundings.
static void describe_in_frame(ParamsPtr p, Seeds seeds, Links links, Tracks tracks,
                              __global const float* sums, Values frame, int i, Values inputs) {
  const int strip = i / STRIP_SEEDS;
  const float16 totals = vload16(2, frame);
  const float per_weight = 1 / (totals.s0 + seed_weight_floor);
  const float per_strip = 1 / max(totals.s8, 1.0f);
  const float16 own = vload16(0, tracks[i].embedding);
  const float16 weighted = vload16(0, frame) * per_weight;
  vstore16(own, 0, inputs);
  vstore16(vload16(1, tracks[i].embedding), 1, inputs);
  vstore16(weighted, 2, inputs);
  vstore16(fabs(own - weighted), 3, inputs);
  vstore16(vload16(1, frame) / (totals.s8 + totals.s7), 4, inputs);

  const float4 deviation = 2 * (vload4(0, seeds[i].appearance) - totals.s1234 * per_weight);
  vstore16((float16)(deviation, SOFT_LIMIT_3(totals.s0, few_seeds_knee),
                     SOFT_LIMIT_3(totals.s0, many_seeds_knee),
                     2 * totals.s0 / (totals.s5 + seed_weight_floor),
                     best_probability_factor * totals.s6 * per_strip, totals.s7 * per_strip,
                     SOFT_LIMIT_3(totals.s5 - tracks[i].probability, 1.0f), totals.s9ab * per_strip,
                     totals.scde * per_strip),
           5, inputs);

  // These inputs are on the likeliest other seed of the same strip: its probability, and that times
  // how much higher it is and times how far away.
  float3 rival = 0;
  for (int other = strip * STRIP_SEEDS; other < (strip + 1) * STRIP_SEEDS; ++other) {
    if (other == i || track_probability(tracks, other) <= rival.x) continue;
    const float higher = seeds[other].height - seeds[i].height;
    const float apart = fabs(seeds[other].step - seeds[i].step);
    rival =
        tracks[other].probability * (float3)(1, higher / (seeds[other].height + seeds[i].height),
                                             SOFTSIGN(apart, 2 * seeds[other].averaged_width));
  }
  const float3 before = neighbour_support(p, sums, seeds + i, strip, -1);
  const float3 after = neighbour_support(p, sums, seeds + i, strip, 1);
  const float2 linked = 2 * (float2)(track_probability(tracks, links[i].seed[0]),
                                     track_probability(tracks, links[i].seed[1]));
  vstore16((float16)(2 * rival, min(before, after), max(before, after), min(linked.x, linked.y),
                     max(linked.x, linked.y), 2 * tracks[i].probability, mode_inputs(p)),
           6, inputs);
}

// Runs the frame network on seed i, and writes the result to the seed's entry in its strip's
// `probabilities`. A seed that the gate rejected keeps the track network's probability, for the
// inspector. `scratch` has room for SCRATCH_VALUES values. On a GPU the whole team calls this.
INLINE void judge_seed(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                       __global const float* sums, Values frame, int i, Values scratch,
                       Values probabilities) {
  const bool idle = tracks[i].verdict != VERDICT_CHOSEN;
  if (is_team_leader()) {
    probabilities[i % STRIP_SEEDS] = seeds[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
    if (!idle) describe_in_frame(p, seeds, links, tracks, sums, frame, i, scratch);
  }
  if (WIDE && idle) return;
  relu_layer(weights + FRAME_LAYER, scratch, FRAME_INPUTS, scratch + MAX_INPUTS, HIDDEN_UNITS, 1,
             idle);
  relu_layer(weights + FRAME_EMBEDDING_LAYER, scratch + MAX_INPUTS, HIDDEN_UNITS, scratch, BLOCK, 1,
             idle);
  if (is_team_leader() && !idle) {
    probabilities[i % STRIP_SEEDS] =
        sigmoid(tracks[i].logit + head_logit(weights + FRAME_HEAD, scratch, BLOCK));
  }
}
