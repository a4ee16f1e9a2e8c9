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

typedef struct {
  float16 weighted;
  float16 all;
  float16 rest;
} StripSums;

// Returns a strip's summary. Only the seeds that have passed every test so far count.
INLINE StripSums summarise_strip(struct StepRange range, struct StripStatistics statistics,
                                 Seeds seeds, Tracks tracks, int strip) {
  float16 weighted = 0;
  float16 all = 0;
  float16 rest = 0;
  ROLLED_ON_CPU
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i) {
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const float probability = tracks[i].probability;
    const float weight = probability * probability;
    const float16 embedding = LOAD_BLOCK(__global, 0, tracks[i].embedding);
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
  return (StripSums){weighted, all, rest};
}

// The likeliest seeds of the strips to one side of a strip. Strips outside the frame count as 0.
typedef struct {
  float4 near_probabilities;  // Those of the nearest NEAR_HOPS strips.
  float4 near_steps;
  float far_probability;  // The sum over TRACK_HOPS strips.
} NeighbourStrips;

// Returns three inputs on the strips to one side of a seed, each a mean of those strips' highest
// probabilities. x covers NEAR_HOPS strips, y covers the same but discounts seeds that are far from
// this seed's step, and z covers TRACK_HOPS strips.
INLINE float3 neighbour_support(NeighbourStrips strips, __global const struct Seed* seed) {
  // A seed counts half in y at this distance plus twice the width.
  const float half_support_steps = 24;
  const float4 apart =
      (strips.near_steps - seed->step) / (half_support_steps + 2 * seed->averaged_width);
  const float4 best = strips.near_probabilities;
  return (float3)(sum4(best), sum4(best / (1 + apart * apart)), strips.far_probability) *
         (float3)(2.0f / NEAR_HOPS, 2.0f / NEAR_HOPS, 2.0f / TRACK_HOPS);
}

// Returns the track network's probability for seed i, or 0 if i is -1 or the seed has been
// rejected.
static float track_probability(Tracks tracks, int i) {
  return i >= 0 && tracks[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
}

// Returns a bit for each seed of a strip that the track network may take for the laser, by rank.
INLINE uint plausible_seeds(Tracks tracks, int strip) {
  uint bits = 0;
#pragma unroll
  for (int rank = 0; rank < STRIP_SEEDS; ++rank)
    bits |= (track_probability(tracks, strip * STRIP_SEEDS + rank) > min_track_probability) << rank;
  return bits;
}

// Returns the same bits for the strip of seed i, without that seed's own.
INLINE uint plausible_rivals(Tracks tracks, uint i) {
  return plausible_seeds(tracks, i / STRIP_SEEDS) & ~(1u << i % STRIP_SEEDS);
}

// Returns how a seed's appearance differs from that of the frame's most certain seeds. `totals` is
// the last block of the frame's sums.
INLINE float4 appearance_deviation(__global const struct Seed* seed, float16 totals) {
  return vload4(0, seed->appearance) - totals.s1234 * (1 / (totals.s0 + seed_weight_floor));
}

// Returns whether seed i is plainly the stripe: it and its linked seeds are all but certain, the
// strips around it have a stripe too, it has no rival, and it looks like the rest of the stripe.
INLINE bool is_plainly_stripe(ParamsPtr p, Seeds seeds, Links links, Tracks tracks,
                              NeighbourStrips earlier, NeighbourStrips later, Values frame, int i) {
  if (p->dot || tracks[i].probability <= plain_probability) return false;
  const float4 deviation = fabs(appearance_deviation(seeds + i, LOAD_BLOCK(SHARED, 2, frame)));
  return min(track_probability(tracks, links[i].seed[0]),
             track_probability(tracks, links[i].seed[1])) > plain_probability &&
         min(sum4(earlier.near_probabilities), sum4(later.near_probabilities)) >
             NEAR_HOPS * plain_support &&
         max(max(deviation.x, deviation.y), max(deviation.z, deviation.w)) < max_plain_deviation &&
         plausible_rivals(tracks, i) == 0;
}

// The frame network does not overturn a seed that is plainly the stripe or plainly not, and is not
// run on it. This returns such a seed's final probability, and NOT_PLAIN for any other seed.
#define NOT_PLAIN -1.0f
INLINE float plain_seed_probability(ParamsPtr p, Seeds seeds, Links links, Tracks tracks,
                                    NeighbourStrips earlier, NeighbourStrips later, Values frame,
                                    int i) {
  const float probability = tracks[i].probability;
  if (probability < hopeless_probability) return probability;
  return is_plainly_stripe(p, seeds, links, tracks, earlier, later, frame, i)
             ? 1 - (1 - probability) / plain_odds_gain
             : NOT_PLAIN;
}

// Writes the frame network's inputs that are the same for all seeds: blocks 2 and 4, which are the
// frame's mean embeddings. `frame` holds the totals of the strips' summaries.
INLINE void describe_frame(Values frame, Values inputs) {
  const float16 totals = LOAD_BLOCK(SHARED, 2, frame);
  STORE_BLOCK(SHARED, LOAD_BLOCK(SHARED, 0, frame) * (1 / (totals.s0 + seed_weight_floor)), 2,
              inputs);
  STORE_BLOCK(SHARED, LOAD_BLOCK(SHARED, 1, frame) / (totals.s8 + totals.s7), 4, inputs);
}

// Writes the other inputs, for seed i. Blocks 0, 1 and 3 are its embedding and how that differs
// from the frame's, block 5 describes the frame as a whole, and block 6 the seed's surroundings.
OUTLINED void describe_in_frame(ParamsPtr p, Seeds seeds, Links links, Tracks tracks,
                                NeighbourStrips earlier, NeighbourStrips later, Values frame, int i,
                                Values inputs) {
  const int strip = i / STRIP_SEEDS;
  const float16 totals = LOAD_BLOCK(SHARED, 2, frame);
  const float per_weight = 1 / (totals.s0 + seed_weight_floor);
  const float per_strip = 1 / max(totals.s8, 1.0f);
  const float16 own = LOAD_BLOCK(__global, 0, tracks[i].embedding);
  STORE_BLOCK(SHARED, own, 0, inputs);
  STORE_BLOCK(SHARED, LOAD_BLOCK(__global, 1, tracks[i].embedding), 1, inputs);
  STORE_BLOCK(SHARED, fabs(own - LOAD_BLOCK(SHARED, 0, frame) * per_weight), 3, inputs);

  const float4 deviation = 2 * appearance_deviation(seeds + i, totals);
  STORE_BLOCK(SHARED,
              (float16)(deviation, SOFT_LIMIT_3(totals.s0, few_seeds_knee),
                        SOFT_LIMIT_3(totals.s0, many_seeds_knee),
                        2 * totals.s0 / (totals.s5 + seed_weight_floor),
                        best_probability_factor * totals.s6 * per_strip, totals.s7 * per_strip,
                        SOFT_LIMIT_3(totals.s5 - tracks[i].probability, 1.0f),
                        totals.s9ab * per_strip, totals.scde * per_strip),
              5, inputs);

  // These inputs are on the likeliest other seed of the same strip: its probability, and that times
  // how much higher it is and times how far away.
  float3 rival = 0;
  ROLLED_ON_CPU
  for (int other = strip * STRIP_SEEDS; other < (strip + 1) * STRIP_SEEDS; ++other) {
    if (other == i || track_probability(tracks, other) <= rival.x) continue;
    const float higher = seeds[other].height - seeds[i].height;
    const float apart = fabs(seeds[other].step - seeds[i].step);
    rival =
        tracks[other].probability * (float3)(1, higher / (seeds[other].height + seeds[i].height),
                                             SOFTSIGN(apart, 2 * seeds[other].averaged_width));
  }
  const float3 before = neighbour_support(earlier, seeds + i);
  const float3 after = neighbour_support(later, seeds + i);
  const float2 linked = 2 * (float2)(track_probability(tracks, links[i].seed[0]),
                                     track_probability(tracks, links[i].seed[1]));
  STORE_BLOCK(SHARED,
              (float16)(2 * rival, min(before, after), max(before, after), min(linked.x, linked.y),
                        max(linked.x, linked.y), 2 * tracks[i].probability, mode_inputs(p)),
              6, inputs);
}
