// The track and judge kernels for a CPU, which turn seeds into decisions. This file only arranges
// the work of track.cl, judge.cl and decide.cl.
#if WIDE

// Runs the track network. Each work-item takes one strip's seeds, and then writes the strip's
// summary.
__kernel void track(ParamsPtr p, Weights weights, __global const struct StepRange* restrict ranges,
                    __global const struct StripStatistics* restrict statistics, Seeds seeds,
                    Links links, __global struct Track* tracks, __global float* restrict sums,
                    TrainingInputsPtr training) {
  statistics += strips_before(p);
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);

  const int strip = get_global_id(0);
  prefetch_for_write(tracks + (strip + 1) * STRIP_SEEDS, STRIP_SEEDS * sizeof *tracks);
  prefetch_for_write(sums + (strip + 1) * STRIP_SUMS, STRIP_SUMS * sizeof *sums);
  float scratch[SCRATCH_VALUES];
  TrackSide sides[2];
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i)
    score_track(p, weights, seeds, links, i, sides, scratch, tracks, training);
  store_strip_sums(p, ranges[strip], statistics[strip], seeds, tracks, strip, sums);
}

// Runs the frame network and decides on the seeds. Each work-item takes one tile. Every work-item
// adds up all the strips' summaries for itself, which costs less than launching another kernel.
__kernel void judge(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums,
                    __global struct SeedDecision* restrict decisions) {
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  decisions += seeds_before(p);

  float frame[STRIP_SUMS];
  for (int block = 0; block < STRIP_SUMS / BLOCK; ++block) {
    float16 sum = 0;
    for (int strip = 0; strip < p->strips; ++strip)
      sum += vload16(block, sums + strip * STRIP_SUMS);
    vstore16(sum, block, frame);
  }
  float scratch[SCRATCH_VALUES];
  float probabilities[STRIP_SEEDS];
  for (int n = 0; n < TILE_STRIPS; ++n) {
    const int first = (get_global_id(0) * TILE_STRIPS + n) * STRIP_SEEDS;
    for (int i = first; i < first + STRIP_SEEDS; ++i)
      judge_seed(p, weights, seeds, links, tracks, sums, frame, i, scratch, probabilities);
    for (int i = first; i < first + STRIP_SEEDS; ++i)
      decisions[i] = decide_seed(p, seeds, links, tracks, i, probabilities);
  }
}
#endif
