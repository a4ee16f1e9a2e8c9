// The judge kernel for a GPU, which decides on the seeds. This file only arranges the work of
// judge.cl and decide.cl. Each strip has a work-group of one or more teams (network_narrow.cl).
#if !WIDE

// Adds up the strips' summaries. Each work-group takes one value of a frame's summary.
__kernel void add_summaries(ParamsPtr p, __global const float* restrict sums,
                            __global float* restrict totals) {
  __local float parts[TEAM_ITEMS];
  sums += strip_sums_before(p);
  totals += frame_in_batch() * STRIP_SUMS;

  float sum = 0;
#pragma unroll 8
  FOR_GROUP(strip, p->strips) sum += sums[strip * STRIP_SUMS + get_group_id(0)];
  parts[get_local_id(0)] = sum;
  local_barrier();
  if (!is_team_leader()) return;
  for (int i = 1; i < TEAM_ITEMS; ++i) sum += parts[i];
  totals[get_group_id(0)] = sum;
}

// Reads the strips before (`direction` -1) or after (+1) a strip.
static NeighbourStrips neighbour_strips(ParamsPtr p, __global const float* sums, int strip,
                                        int direction) {
  NeighbourStrips strips = {(float4)0, (float4)0, 0};
#pragma unroll
  for (int away = 1; away <= TRACK_HOPS; ++away) {
    const int other = strip + direction * away;
    const bool exists = other >= 0 && other < p->strips;
    __global const float* summary = sums + (exists ? other : strip) * STRIP_SUMS;
    const float best = exists ? summary[SUM_BEST] : 0;
    strips.far_probability += best;
    if (away > NEAR_HOPS) continue;
    strips.near_probabilities = (float4)(strips.near_probabilities.yzw, best);
    strips.near_steps = (float4)(strips.near_steps.yzw, summary[BEST_STEP]);
  }
  return strips;
}

// Runs the frame network on seed i unless its fate is plain, and writes the result to the seed's
// entry in its strip's `probabilities`. A seed that the gate rejected keeps the track network's
// probability, for the inspector. `scratch` has room for SCRATCH_VALUES values. The whole team
// calls this.
INLINE void judge_seed(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                       __global const float* sums, Values frame, int i, Values scratch,
                       Values probabilities) {
  bool idle = tracks[i].verdict != VERDICT_CHOSEN;
  Values probability = probabilities + i % STRIP_SEEDS;
  if (is_team_leader()) {
    *probability = seeds[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
    if (!idle) {
      const NeighbourStrips earlier = neighbour_strips(p, sums, i / STRIP_SEEDS, -1);
      const NeighbourStrips later = neighbour_strips(p, sums, i / STRIP_SEEDS, 1);
      *probability = plain_seed_probability(p, seeds, links, tracks, earlier, later, frame, i);
      if (*probability == NOT_PLAIN) {
        describe_frame(frame, scratch);
        describe_in_frame(p, seeds, links, tracks, earlier, later, frame, i, scratch);
      }
    }
  }
  local_barrier();
  idle = *probability != NOT_PLAIN;
  relu_layer(weights + FRAME_LAYER, scratch, FRAME_INPUTS, scratch + MAX_INPUTS, HIDDEN_UNITS, 1,
             idle);
  relu_layer(weights + FRAME_EMBEDDING_LAYER, scratch + MAX_INPUTS, HIDDEN_UNITS, scratch, BLOCK, 1,
             idle);
  if (is_team_leader() && !idle)
    *probability = sigmoid(tracks[i].logit + head_logit(weights + FRAME_HEAD, scratch, BLOCK));
}

// Runs the frame network on a strip's seeds, and decides on them. `scratch` has room for each team.
__kernel void judge(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums, __global struct SeedDecision* decisions,
                    __global const float* restrict totals, __local float* scratch) {
  __local float frame[STRIP_SUMS];
  __local float probabilities[STRIP_SEEDS];
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  decisions += seeds_before(p);
  totals += frame_in_batch() * STRIP_SUMS;

  FOR_GROUP(i, STRIP_SUMS) frame[i] = totals[i];
  local_barrier();
  const int first = get_group_id(0) * STRIP_SEEDS;
  FOR_TEAMS(rank) {
    if (!has_team_for_each_seed() && seeds[first + rank].verdict == VERDICT_NONE) {
      if (is_team_leader()) probabilities[rank] = 0;
      continue;
    }
    judge_seed(p, weights, seeds, links, tracks, sums, frame, first + rank,
               scratch + team_in_group() * SCRATCH_VALUES, probabilities);
  }
  local_barrier();
  FOR_GROUP(rank, STRIP_SEEDS)
  decisions[first + rank] = decide_seed(p, seeds, links, tracks, first + rank, probabilities);
}

#endif
