// The kernels that decide on the seeds on a GPU. This file only arranges the work of judge.cl and
// decide.cl.
#if !WIDE

// Writes each strip's summary, and adds up those of each tile. A team takes a tile.
__kernel void summarise(ParamsPtr p, __global const struct StepRange* restrict ranges,
                        __global const struct StripStatistics* restrict statistics, Seeds seeds,
                        Tracks tracks, __global float* restrict sums,
                        __global float* restrict tile_sums) {
  __local float rows[TILE_STRIPS][STRIP_SUMS];
  statistics += strips_before(p);
  seeds += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  tile_sums += strip_sums_before(p) / TILE_STRIPS;

  const int tile = get_group_id(0);
  FOR_LANES(n, TILE_STRIPS) {
    const int strip = tile * TILE_STRIPS + n;
    const StripSums own = summarise_strip(ranges[strip], statistics[strip], seeds, tracks, strip);
    vstore16(own.weighted, 0, rows[n]);
    vstore16(own.all, 1, rows[n]);
    vstore16(own.rest, 2, rows[n]);
  }
  local_barrier();
  FOR_LANES(value, STRIP_SUMS) {
    float sum = 0;
    for (int n = 0; n < TILE_STRIPS; ++n) {
      sums[(tile * TILE_STRIPS + n) * STRIP_SUMS + value] = rows[n][value];
      sum += rows[n][value];
    }
    tile_sums[tile * STRIP_SUMS + value] = sum;
  }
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

// Runs the frame network on the seeds that plain_seed_probability() leaves undecided, and then
// decides on all seeds. Each team takes the seeds of `strips` adjacent strips, with a work-item for
// each seed.
__kernel void judge(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums, __global const float* restrict tile_sums,
                    __global struct SeedDecision* decisions, int strips) {
  __local float frame[STRIP_SUMS];
  __local float probabilities[TEAM_ITEMS];
  DECLARE_SCRATCH(scratch, 1);
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  tile_sums += strip_sums_before(p) / TILE_STRIPS;
  decisions += seeds_before(p);

  FOR_LANES(quad, STRIP_SUMS / 4) {
    float4 sum = 0;
#pragma unroll 8
    for (int tile = 0; tile < p->strips / TILE_STRIPS; ++tile)
      sum += ((__global const float4*)(tile_sums + tile * STRIP_SUMS))[quad];
    vstore4(sum, quad, frame);
  }
  local_barrier();
  const int count = strips * STRIP_SEEDS;
  const int own = get_local_id(0);
  const int i = get_group_id(0) * count + own;
  NeighbourStrips earlier = {(float4)0, (float4)0, 0};
  NeighbourStrips later = earlier;
  if (own < count) {
    // A seed that the gate rejected keeps the track network's probability, for the inspector.
    probabilities[own] = tracks[i].probability;
    if (tracks[i].verdict == VERDICT_CHOSEN) {
      earlier = neighbour_strips(p, sums, i / STRIP_SEEDS, -1);
      later = neighbour_strips(p, sums, i / STRIP_SEEDS, 1);
      probabilities[own] =
          plain_seed_probability(p, seeds, links, tracks, earlier, later, frame, i);
    }
  }
  local_barrier();

#pragma unroll 1
  for (int n = 0; n < count; ++n) {
    if (probabilities[n] != NOT_PLAIN) continue;
    if (own == n) {
      describe_frame(frame, scratch[0]);
      describe_in_frame(p, seeds, links, tracks, earlier, later, frame, i, scratch[0]);
    }
    embed(weights + FRAME_LAYER, scratch, 1, FRAME_INPUTS, BLOCK);
    if (own == n)
      probabilities[n] =
          sigmoid(tracks[i].logit + head_logit(weights + FRAME_HEAD, scratch[0], BLOCK));
    local_barrier();
  }
  if (own < count)
    decisions[i] =
        decide_seed(p, seeds, links, tracks, i, probabilities + own / STRIP_SEEDS * STRIP_SEEDS);
}

#endif
