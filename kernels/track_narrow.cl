// The track and judge kernels for a GPU, which turn seeds into decisions. This file only arranges
// the work of track.cl, judge.cl and decide.cl.
#if !WIDE

// Runs the track network on a strip's seeds, and writes the strip's summary.
__kernel void track(ParamsPtr p, Weights weights, __global const struct StepRange* restrict ranges,
                    __global const struct StripStatistics* restrict statistics, Seeds seeds,
                    Links links, __global struct Track* tracks, __global float* restrict sums,
                    TrainingInputsPtr training) {
  __local float scratch[STRIP_SEEDS][SCRATCH_VALUES];
  __local TrackSide sides[STRIP_SEEDS][2];
  statistics += strips_before(p);
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);

  const int strip = get_group_id(0);
  const int team = get_local_id(0) / TEAM_ITEMS;
  score_track(p, weights, seeds, links, strip * STRIP_SEEDS + team, sides[team], scratch[team],
              tracks, training);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    store_strip_sums(p, ranges[strip], statistics[strip], seeds, tracks, strip, sums);
}

// Runs the frame network on a strip's seeds, and decides on them. Every work-group first adds up
// all the strips' summaries for itself, with a work-item for each value.
__kernel void judge(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums,
                    __global struct SeedDecision* restrict decisions) {
  __local float frame[STRIP_SUMS];
  __local float probabilities[STRIP_SEEDS];
  __local float scratch[STRIP_SEEDS][SCRATCH_VALUES];
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  decisions += seeds_before(p);

  const int item = get_local_id(0);
  if (item < STRIP_SUMS) {
    float sum = 0;
#pragma unroll 48
    for (int strip = 0; strip < p->strips; ++strip) sum += sums[strip * STRIP_SUMS + item];
    frame[item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int team = item / TEAM_ITEMS;
  const int i = get_group_id(0) * STRIP_SEEDS + team;
  judge_seed(p, weights, seeds, links, tracks, sums, frame, i, scratch[team], probabilities);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_team_leader()) decisions[i] = decide_seed(p, seeds, links, tracks, i, probabilities);
}

#endif
